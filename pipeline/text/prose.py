"""A text as its reader takes it."""

import re
from functools import cache
from typing import NamedTuple

from summlens.pipeline.text.asides import blank_asides, is_refusal
from summlens.pipeline.text.headings import blank_headings, brings_news, has_verb
from summlens.pipeline.text.markup import blank_citations, blank_debris, blank_markdown, blank_spans, blank_tags
from summlens.pipeline.text.tables import HeadedRow, take_tables
from summlens.pipeline.text.vocabulary import words_of
from summlens.pipeline.text.wrappers import unwrap

_BLANKS = re.compile(r" {4,}")
_GAP = re.compile(r"\s+")


class Prose(NamedTuple):
    text: str  # as long as what it was made from
    rows: list[HeadedRow]
    is_refusal: bool = False


def source_prose(raw: str) -> Prose:
    """Only marks are blanked: a source's headings, labels and speakers are content."""
    text, tables = take_tables(blank_debris(raw))
    text = blank_markdown(blank_citations(blank_tags(text)))
    return Prose(text, [row for table in tables for row in table.headed_rows(text)])


def summary_prose(raw: str, source: str | None = None) -> Prose:
    """Only what it claims is left. Given its source, so is a heading or aside that names what the source does not."""
    text, tables = take_tables(unwrap(blank_debris(raw)))
    marked = blank_citations(blank_tags(text))
    rows = [row for table in tables for row in table.headed_rows(marked)]
    text = blank_markdown(blank_headings(marked))
    if is_refusal(text):
        return Prose(" " * len(raw), [], is_refusal=True)
    headers = sorted((a, b) for table in tables for a, b in table.header if not has_verb(words_of(text[a:b])))
    claims = blank_asides(blank_spans(text, headers))
    return Prose(_with_news(claims, blank_markdown(marked), source) if source and claims != marked else claims, rows)


def scored_text(raw: str, source: str | None) -> str:
    """A summary's prose to be read, with the blanks closed up."""
    prose = summary_prose(raw, source).text

    def closed(gap: re.Match[str]) -> str:
        start, end = gap.span()
        if gap[0] == raw[start:end]:
            return gap[0]
        if "\n" in gap[0]:
            return "\n"
        return "" if prose[end : end + 1] in ".,;:!?)]" or prose[start - 1 : start] in "([" else " "

    return _GAP.sub(closed, prose).strip()


def _with_news(claims: str, whole: str, source: str) -> str:
    known = cache(source.lower)  # seldom needed, and a source may be long

    def restored(gap: re.Match[str]) -> str:
        passed_over = whole[gap.start() : gap.end()]
        return passed_over if brings_news(passed_over, known) else gap[0]

    return _BLANKS.sub(restored, claims)
