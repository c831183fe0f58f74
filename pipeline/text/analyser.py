import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, chain, compress, pairwise
from typing import NamedTuple

import numpy as np
import regex

from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.numerals import NUMBER_WORDS
from summlens.pipeline.text.prose import Prose, source_prose, summary_prose
from summlens.pipeline.text.sentences import sentence_bounds
from summlens.pipeline.text.text import Ints, Text, has_word
from summlens.pipeline.text.tokenizer import Tokenizer

# Stop-word lists hide the very words that turn a statement into its opposite.
_NEGATIONS = frozenset(
    {"no", "not", "n't", "never", "none", "nor", "neither"}
    | {"nobody", "noone", "nothing", "nowhere", "without", "cannot"}
)
_FOREIGN_NEGATIONS = frozenset(
    {"ne", "n'", "pas", "non", "jamais", "aucun", "aucune", "rien", "sans", "ni"}
    | {"nicht", "nichts", "nie", "niemals", "niemand", "ohne", "kein", "keine", "keinem", "keinen", "keiner"}
    | {"nunca", "sin", "não", "sem", "niet", "geen", "не", "нет", "ない", "なかっ", "なく", "ず", "ん", "不", "没有"}
)
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
# Where spaCy would not split: after the stop of "in 2016.The buyer", and round a dash that follows a quotation mark.
_GLUED = re.compile(
    r"(?:(?<=[\dA-Z]{2}\.)|(?<=[a-z]{2}[!?])|(?<=[%)]\.))(?=[A-Z][a-z]+\b)|(?<=\W)(?=—)|(?<=\W—)|(?<=—)(?=\W)"
)
_REMEMBERED = 100_000


class _Form(NamedTuple):
    token: str
    lower: str
    stem: str
    is_word: bool
    is_content: bool
    size: int  # its characters as written, white space aside


class Analyser:
    """Turns strings of one language into `Text`."""

    def __init__(self, language: str = "en", spacy_model: str | None = None) -> None:
        self.language = language
        self._tokenizer = Tokenizer(language, spacy_model)
        self.signature = self._tokenizer.signature
        self._stem = stemmer(language)
        never_stop = _NEGATIONS | (NUMBER_WORDS if language == "en" else _FOREIGN_NEGATIONS)
        self._stop_words = {w for w in self._tokenizer.stop_words - never_stop if not self._tokenizer.is_number(w)}
        self._form = lru_cache(_REMEMBERED)(self._describe)
        self._forms_between_spaces = lru_cache(_REMEMBERED)(lambda chunk: tuple(map(self._form, self._split(chunk))))

    def __call__(self, raw: str | None) -> Text | None:
        """A source, with all its content. None for a text without a word."""
        return self.analyse(raw, source_prose(raw)) if raw else None

    def summary(self, raw: str | None, source: str | None = None) -> Text | None:
        """What a summary claims. None where that is nothing, as in a refusal."""
        return self.analyse(raw, summary_prose(raw, source)) if raw else None

    def analyse(self, raw: str, read: Prose) -> Text | None:
        prose = read.text
        if not has_word(prose):
            return None
        parse = None if self._tokenizer.ignores_context else self._tokenizer(prose)
        forms = (
            map(self._form, parse.tokens)
            if parse
            else chain.from_iterable(map(self._forms_between_spaces, prose.split()))
        )
        tokens, lower, stems, word_flags, content_flags, sizes = zip(*forms, strict=True)
        starts, ends = _offsets(prose, sizes)
        is_word, is_content = (np.frombuffer(bytearray(flags), bool) for flags in (word_flags, content_flags))
        if prose.isupper():  # then capitals do not tell "US" from "us"
            is_content &= np.array([word not in self._stop_words for word in lower])
        rows = [(row[0][1][0], row[-1][1][1]) for row in read.rows]
        bounds = sentence_bounds(prose, tokens, starts, ends, is_word, rows)
        has_content = np.logical_or.reduceat(is_content, bounds[:-1])
        if not has_content.all():  # in a sentence of stop words alone ("It was him."), they are the content
            is_content |= is_word & ~np.repeat(has_content, np.diff(bounds))
        return Text(
            raw=raw,
            prose=prose,
            language=self.language,
            tokens=tokens,
            lower=lower,
            stems=stems,
            starts=starts,
            ends=ends,
            is_word=is_word,
            is_content=is_content,
            bounds=bounds,
            rows=read.rows,
            in_name=parse.in_name & is_content if parse and parse.in_name is not None else None,
            vectors=parse.vectors if parse else None,
        )

    def _split(self, chunk: str) -> list[str]:
        """What stands between two spaces. Decomposed letters are split as their composed forms are."""
        if plain := self._tokenizer.plainly(chunk):
            return plain
        composed = unicodedata.normalize("NFC", chunk)
        tokens = [token for part in _GLUED.split(composed) for token in self._tokenizer(part).tokens]
        if composed == chunk:
            return tokens
        letters = regex.findall(r"\X", chunk)
        ends = set(accumulate(map(len, tokens)))
        composed_ends = accumulate(len(unicodedata.normalize("NFC", letter)) for letter in letters)
        cuts = compress(accumulate(map(len, letters)), (end in ends for end in composed_ends))
        return [chunk[start:end] for start, end in pairwise(sorted({0, *cuts, len(chunk)}))]

    def _describe(self, written: str) -> _Form:
        token = unicodedata.normalize("NFC", written)
        lower = token.lower() if token.isascii() else unicodedata.normalize("NFKC", token).lower().translate(_STRAIGHT)
        is_word = has_word(token)
        is_content = is_word and (lower not in self._stop_words or (token.isupper() and len(token) > 1))
        stem = "not" if lower == "n't" else self._stem(lower)
        return _Form(token, lower, stem, is_word, is_content, len("".join(written.split())))


def _offsets(prose: str, sizes: tuple[int, ...]) -> tuple[Ints, Ints]:
    """The tokens, one after another, are all of the text but its white space."""
    inked = (~np.strings.isspace(np.frombuffer(prose.encode("utf-32-le"), "<U1"))).nonzero()[0]
    lengths = np.fromiter(sizes, np.intp, len(sizes))
    totals = lengths.cumsum()
    return inked[totals - lengths], inked[totals - 1] + 1
