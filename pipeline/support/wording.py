"""Sentences as a checker should read them. Many systems write in lower case, with a space round every mark."""

import re
from typing import NamedTuple

from summlens.pipeline.text.text import Text

_LEANS_BACK = re.compile(r"[.,;:!?%)\]]|n['’]t|['’](?:s|d|m|re|ve|ll)")
_LEANS_FORWARD = {"(", "[", "$", "£", "€"}


class Wording(NamedTuple):
    text: str
    starts: list[int]  # of each token in `text`


def reword(text: Text, sentence: slice, casing: dict[str, str] | None = None) -> Wording:
    """`casing` says how each lower-cased token is usually written."""
    tokens = list(text.tokens[sentence])
    if casing:
        tokens = [casing.get(token, token) for token in tokens]
        tokens[0] = tokens[0][0].upper() + tokens[0][1:]
    spaced = (text.starts[sentence][1:] > text.ends[sentence][:-1]).tolist()
    written, starts = tokens[0], [0]
    for before, token, has_space in zip(tokens, tokens[1:], spaced, strict=False):
        if has_space and before not in _LEANS_FORWARD and not _LEANS_BACK.fullmatch(token):
            written += " "
        starts.append(len(written))
        written += token
    return Wording(written + "." if text.is_word[sentence.stop - 1] else written, starts)
