"""A text as its reader takes it."""

from typing import NamedTuple

from summlens.pipeline.text.asides import blank_asides, is_refusal
from summlens.pipeline.text.headings import blank_headings
from summlens.pipeline.text.markup import blank_citations, blank_debris, blank_markdown, blank_spans, blank_tags
from summlens.pipeline.text.tables import HeadedRow, take_tables
from summlens.pipeline.text.wrappers import unwrap


class Prose(NamedTuple):
    text: str  # as long as what it was made from
    rows: list[HeadedRow]
    is_refusal: bool = False


def source_prose(raw: str) -> Prose:
    """Only marks are blanked: a source's headings, labels and speakers are content."""
    text, tables = take_tables(blank_debris(raw))
    text = blank_markdown(blank_citations(blank_tags(text)))
    return Prose(text, [row for table in tables for row in table.headed_rows(text)])


def summary_prose(raw: str) -> Prose:
    """Only what it claims is left."""
    text, tables = take_tables(unwrap(blank_debris(raw)))
    marked = blank_citations(blank_tags(text))
    rows = [row for table in tables for row in table.headed_rows(marked)]
    text = blank_markdown(blank_headings(marked))
    if is_refusal(text):
        return Prose(" " * len(raw), [], is_refusal=True)
    return Prose(blank_asides(blank_spans(text, sorted(cell for table in tables for cell in table.header))), rows)
