import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.markup import blank_debris, blank_markup
from summlens.pipeline.text.quantities import NUMBER_WORDS
from summlens.pipeline.text.sentences import sentence_bounds
from summlens.pipeline.text.text import Text

# Stop-word lists hide the very words that turn a statement into its opposite.
NEGATIONS = frozenset(
    {
        "no",
        "not",
        "n't",
        "never",
        "none",
        "nor",
        "neither",
        "nobody",
        "noone",
        "nothing",
        "nowhere",
        "without",
        "cannot",
    }
)
_FOREIGN_NEGATIONS = frozenset(
    {"ne", "n'", "pas", "non", "jamais", "aucun", "aucune", "rien", "sans", "ni"}
    | {"nicht", "nichts", "nie", "niemals", "niemand", "ohne", "kein", "keine", "keinem", "keinen", "keiner"}
    | {"nunca", "sin", "não", "sem", "niet", "geen", "не", "нет", "ない", "なかっ", "なく", "ず", "ん", "不", "没有"}
)
_NAME_LABELS = {"PERSON", "PER", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "MISC"}
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_CHUNK = re.compile(r".{1,10000}(?:\Z|(?<=[\s。]))|.{10000}", re.DOTALL)  # the Japanese tokenizer refuses 48 kB


class _Form(NamedTuple):
    token: str
    lower: str
    stem: str
    is_word: bool
    is_content: bool


class Analyser:
    """Turns strings of one language into `Text`."""

    def __init__(self, language: str = "en", spacy_model: str | None = None) -> None:
        self.language = language
        self._nlp = _trained(spacy_model, language) if spacy_model else _blank(language)
        meta = self._nlp.meta
        self.signature = {"spacy": f"{meta['name']}-{meta['version']}"} if spacy_model else {}
        self._lock = threading.Lock()  # spaCy's tokenizers share a cache, and Sudachi refuses a second caller
        self._form = lru_cache(200_000)(self._describe)

    def __call__(self, raw: str | None) -> Text | None:
        """None for a text without a word."""
        plain = blank_debris(raw or "")
        prose = blank_markup(plain)
        if raw is None or not any(map(str.isalnum, prose)):
            return None
        with self._lock:
            doc = self._parse(prose)
            orths, starts, lengths, spaces = doc.to_array(["ORTH", "IDX", "LENGTH", "IS_SPACE"]).T
            kept = np.flatnonzero(spaces == 0)
            forms = map(self._form, orths[kept].tolist())
            tokens, lower, stems, word_flags, content_flags = map(list, zip(*forms, strict=True))
        starts, ends = starts[kept].astype(np.intp), (starts + lengths)[kept].astype(np.intp)
        is_word = np.array(word_flags)
        bounds = sentence_bounds(prose, tokens, starts, ends, is_word)
        is_content = np.array(content_flags)
        # In a sentence of stop words alone ("It was him."), they are the content.
        is_content |= is_word & ~np.repeat(np.logical_or.reduceat(is_content, bounds[:-1]), np.diff(bounds))
        in_name = vectors = None
        if self._nlp.has_pipe("ner") or self._nlp.has_pipe("entity_ruler"):
            in_name = np.array([doc[i].ent_type_ in _NAME_LABELS for i in kept.tolist()]) & is_content
        if self._nlp.vocab.vectors_length:
            vectors = np.array([doc[i].vector for i in kept.tolist()], np.float32)
        return Text(
            raw,
            plain,
            prose,
            self.language,
            tokens,
            lower,
            stems,
            starts,
            ends,
            is_word,
            is_content,
            bounds,
            in_name,
            vectors,
        )

    def _parse(self, prose: str) -> Doc:
        docs = [self._nlp(chunk[0]) for chunk in _CHUNK.finditer(prose)]
        for doc in docs:
            doc.user_data.clear()  # joining would warn of each entry
        return docs[0] if len(docs) == 1 else Doc.from_docs(docs, ensure_whitespace=False)

    def _describe(self, orth: int) -> _Form:
        token = unicodedata.normalize("NFC", self._nlp.vocab.strings[orth])
        lower = unicodedata.normalize("NFKC", token).lower().translate(_STRAIGHT)
        is_word = any(map(str.isalnum, token))
        never_stop = NEGATIONS | NUMBER_WORDS if self.language == "en" else NEGATIONS | _FOREIGN_NEGATIONS
        is_stop = lower in self._nlp.Defaults.stop_words and lower not in never_stop
        is_content = is_word and (
            not is_stop or self._nlp.vocab[lower].like_num or (token.isupper() and len(token) > 1)
        )
        stem = "not" if lower == "n't" else stemmer(self.language)(lower)
        return _Form(token, lower, stem, is_word, is_content)


def has_tokenizer(language: str) -> bool:
    try:
        spacy.util.get_lang_class(language)
    except ImportError:
        return False
    return True


def _blank(language: str) -> Language:
    if not has_tokenizer(language):
        raise SummLensError(
            f"There is no tokenizer for the language {language!r}.\n"
            "Give a two-letter code such as --language fr, or --language xx to split any language at spaces."
        )
    try:
        return spacy.blank(language)
    except ImportError as error:
        way_out = 'In the SummLens folder, run: pip install ".[ja]"' if language == "ja" else error
        raise SummLensError(f"The tokenizer for {language!r} needs another package.\n{way_out}") from error


def _trained(name: str, language: str) -> Language:
    try:
        nlp = spacy.load(name, exclude=["parser", "tagger", "attribute_ruler", "lemmatizer", "morphologizer"])
    except OSError as error:
        raise SummLensError(
            f"The spaCy pipeline {name!r} is neither an installed package nor a pipeline's folder.\n"
            f"To install one: python -m spacy download en_core_web_md"
        ) from error
    if nlp.lang not in (language, "xx"):
        raise SummLensError(f"The spaCy pipeline {name!r} is for {nlp.lang!r}, but the texts are in {language!r}.")
    return nlp
