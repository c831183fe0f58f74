"""Which words are names, without a model."""

import re
from functools import cache

import numpy as np

from summlens.pipeline import DATA
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.text import Bools, Text
from summlens.pipeline.text.vocabulary import FUNCTION_WORDS, SECTION_WORDS

COMMON_STEMS = DATA / "fitted" / "common_stems.txt"
_CAPITALISES_NOUNS = {"de", "lb"}
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "sir", "no", "passage", "passages", "fig", "figure", "table"}
_TITLES |= {"ai", "ceo", "tv"}
_OFTEN_CAPITALISED = ("north", "south", "east", "west", "furthermore", "meanwhile")  # and so missing from that list
_COMMON_ENDING = re.compile(
    r"(?:ed|ing|ly|tion|sion|ment|ness|ity|ities|ive|ous|able|ible|ful|less|ship|ism|ology|ical|ional|[ai]tic"
    r"|itis|osis|oses|[ae]sis|emia|penia|plasia|algia|pathy|tomy|plasty|scopy|graphy|gram|cyte|olus|ular"
    r"|[nrc]ase|[dr]ide|azole|mycin|cillin|statin|[ui]mab|olol|pril|oid|genic|emic)s?$"
)
_TECHNICAL_ENDING = re.compile(r"(?:ance|ence|oma|eal|ial|ary|ory|ate|ose|ine|ium|ic)s?$")  # of some names too
_LABEL_WORDS = SECTION_WORDS | FUNCTION_WORDS
_OPENING_MARKS = frozenset({":", '"', "“", "‘", "—", "–"})
_AFTER_NAMES = frozenset({"said", "says", "told", "'s"})


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(COMMON_STEMS.read_text(encoding="utf-8").split()).union(map(stemmer("en"), _OFTEN_CAPITALISED))


def name_tokens(text: Text, source: Text) -> Bools | None:
    """None where nothing tells names from other words: German, and scripts without capitals."""
    if text.in_name is not None:
        return text.in_name
    if text.language != "en" and (text.language in _CAPITALISES_NOUNS or _is_caseless(text)):
        return None
    is_name = np.zeros(len(text.tokens), bool)
    opens_cell = {tokens.start for cells in text.cells.values() for _, tokens in cells}
    writes_lower_case = (
        text.tokens[text.words[0]].islower() and text.raw.lstrip()[0] not in "ABCDEFGHIJKLMNOPQRSTUVWXYZ*#"
    )
    for sentence in text.sentences:
        words = [i for i in range(sentence.start, sentence.stop) if text.is_word[i]]
        is_lower_cased = writes_lower_case and not any(text.tokens[i][0].isupper() for i in words[1:])
        title_end = _title_end(text, sentence, words)
        for i in words:
            token = text.tokens[i]
            if not text.is_content[i] or not token[0].isalpha() or text.lower[i].rstrip(".") in _TITLES:
                continue
            opens = i == words[0] or i in opens_cell or text.tokens[i - 1] in _OPENING_MARKS
            is_stressed = token.isupper() and len(token) > 4
            if is_lower_cased:
                is_name[i] = _is_uncommon(text, i) and _stands_as_name(text, i, needs_cue=source.is_lower_cased)
            elif token[0].isupper() and (opens or i < title_end or is_stressed):
                is_name[i] = _is_uncommon(text, i)
            else:
                is_name[i] = token[0].isupper() or token.partition("-")[2][:1].isupper()
    return is_name


def _title_end(text: Text, sentence: slice, words: list[int]) -> int:
    """Up to which token capitals say nothing: a headline has them throughout, and a label up to its colon."""
    plain = next((i for i in words if text.tokens[i].islower() and len(text.tokens[i]) > 3), None)
    if plain is None and (len(words) > 5 or text.tokens[sentence.stop - 1] != "." or text.written(sentence).isupper()):
        return int(sentence.stop)
    return next((i for i in range(sentence.start, plain or sentence.stop) if text.tokens[i] == ":"), 0)


def _stands_as_name(text: Text, i: int, *, needs_cue: bool) -> bool:
    """In lower case, a rare word is as likely a technical term. With no capitals in the source either, more likely."""
    before, after = text.lower[i - 1] if i else "", text.lower[i + 1 : i + 2]
    if before.rstrip(".") in _TITLES or not _AFTER_NAMES.isdisjoint(after):
        return True
    is_full_name = any(
        0 <= j < len(text.tokens) and text.is_content[j] and _is_uncommon(text, j) for j in (i - 1, i + 1)
    )
    if before in ("a", "an") or _TECHNICAL_ENDING.search(text.lower[i]):
        return False
    return not needs_cue or is_full_name or before in ("in", "at", "near", "from")


def _is_caseless(text: Text) -> bool:
    return sum(token.lower() == token.upper() and token.isalpha() for token in text.tokens) > len(text.words) / 2


def _is_uncommon(text: Text, i: int) -> bool:
    """An ending does not make a common word of "Kelly said" or "Beijing's"."""
    word, is_cued = text.lower[i], not _AFTER_NAMES.isdisjoint(text.lower[i + 1 : i + 2])
    is_name = is_cued and word.endswith(("ly", "ed", "ing", "ings")) and text.tokens[i].istitle() and _is_rare(word)
    return text.language == "en" and (is_name or is_uncommon(word))


def is_uncommon(word: str) -> bool:
    """Whether a lower-cased word is neither common English nor ends like it."""
    return _is_rare(word) and not _COMMON_ENDING.search(word)


def _is_rare(word: str) -> bool:
    return word.isalpha() and word not in _LABEL_WORDS and stemmer("en")(word) not in _common_stems()
