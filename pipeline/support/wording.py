"""Sentences as a checker should read them. Many systems write in lower case, with a space round every mark."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from summlens.pipeline.text.text import Text
from summlens.pipeline.text.vocabulary import SECTION_WORDS

_LEANS_BACK = re.compile(r"[.,;:!?%)\]]|n['’]t|['’](?:s|d|m|re|ve|ll)")
_LEANS_FORWARD = {"(", "[", "$", "£", "€"}


class Wording(NamedTuple):
    text: str
    starts: list[int]  # of each token in `text`


def reword(
    text: Text, sentence: slice, casing: dict[str, str] | None = None, changes: Mapping[int, str] = {}
) -> Wording:
    """`casing` says how a token is usually written, for a text in one case. `changes` replace tokens, by place."""
    tokens = [casing.get(token.lower(), token.lower()) if casing else token for token in text.tokens[sentence]]
    tokens[0] = tokens[0][0].upper() + tokens[0][1:]
    tokens = [changes.get(i, token) for i, token in enumerate(tokens, sentence.start)]
    if tokens[-1] == ";":
        tokens[-1] = "."
    spaced = [False, *(text.starts[sentence][1:] > text.ends[sentence][:-1]).tolist()]
    leads = _cell_leads(text, sentence)
    written, starts = "", []
    for i, (token, has_space) in enumerate(zip(tokens, spaced, strict=True)):
        if i in leads:
            written += leads[i]
        elif token and has_space and tokens[i - 1] not in _LEANS_FORWARD and not _LEANS_BACK.fullmatch(token):
            written += " "
        starts.append(len(written))
        written += token
    return Wording(written + "." if text.is_word[sentence.stop - 1] and written[-1] != "." else written, starts)


def _cell_leads(text: Text, sentence: slice) -> dict[int, str]:
    """What goes before each cell of a table's row: "City: Lyon; Visitors: 820", or just "Start: June"."""
    cells = text.cells.get(int(text.sentence_of[sentence.start]), [])
    if len(cells) == 2 and all(not header or header.lower() in SECTION_WORDS for header, _ in cells):
        return {cells[1][1].start - sentence.start: ": "}
    return {
        tokens.start - sentence.start: ("; " if i else "") + (f"{header}: " if header else "")
        for i, (header, tokens) in enumerate(cells)
    }
