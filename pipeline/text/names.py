"""Which words are names, without a model."""

from functools import cache

import numpy as np

from summlens.pipeline import DATA
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.text import Bools, Text

COMMON_STEMS = DATA / "fitted" / "common_stems.txt"
_CAPITALISES_NOUNS = {"de", "lb"}
_TITLES = {"mr", "mrs", "ms", "dr", "prof", "sir"}
_OFTEN_CAPITALISED = ("north", "south", "east", "west", "furthermore", "meanwhile")  # and so missing from that list
_COMMON_ENDINGS = ("ed", "ing", "ly", "tion", "sion", "ment", "ness", "ity", "ive", "ous", "able", "ful", "less")


@cache
def _common_stems() -> frozenset[str]:
    return frozenset(COMMON_STEMS.read_text(encoding="utf-8").split()).union(map(stemmer("en"), _OFTEN_CAPITALISED))


def name_tokens(text: Text) -> Bools | None:
    """None where nothing tells names from other words: German, and scripts without capitals."""
    if text.in_name is not None:
        return text.in_name
    if text.language != "en" and (text.language in _CAPITALISES_NOUNS or _is_caseless(text)):
        return None
    is_name = np.zeros(len(text.tokens), bool)
    for sentence in text.sentences:
        words = [i for i in range(sentence.start, sentence.stop) if text.is_word[i]]
        inner = [text.tokens[i] for i in words[1:]]
        is_headline = len(inner) > 4 and not any(token.islower() and len(token) > 3 for token in inner)
        is_lower_cased = not any(token[0].isupper() for token in inner) and text.tokens[text.words[0]].islower()
        for i in words:
            token = text.tokens[i]
            if not text.is_content[i] or not token[0].isalpha() or text.lower[i].rstrip(".") in _TITLES:
                continue
            opens = i == words[0] or text.tokens[i - 1] in (":", '"', "“")
            if is_lower_cased or (token[0].isupper() and (opens or is_headline)):
                is_name[i] = text.language == "en" and _is_uncommon(text, i)
            else:
                is_name[i] = token[0].isupper()
    return is_name


def _is_caseless(text: Text) -> bool:
    return sum(token.lower() == token.upper() and token.isalpha() for token in text.tokens) > len(text.words) / 2


def _is_uncommon(text: Text, i: int) -> bool:
    word = text.lower[i]
    return word.isalpha() and text.stems[i] not in _common_stems() and not word.endswith(_COMMON_ENDINGS)
