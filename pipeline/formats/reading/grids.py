"""Rows of cells, from a sheet or a delimited file, as records under their header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_high
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import names_a_role
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, to_json

HEADER_WITHIN = 30  # rows

Row = Sequence[Any]


def is_filled(row: Row) -> bool:
    """The fence round a table that was copied from a chat is no row."""
    return any(str(cell).strip() for cell in row) and list(row) not in (["```"], ["```csv"], ["```tsv"])


def known_names(row: Row, how: Reading) -> int:
    return sum(isinstance(cell, str) and names_a_role(cell, how) for cell in row)


def header_at(top: Sequence[Row], how: Reading) -> int:
    """Among filled rows. A title is narrower than its table, and an example may hold a word such as `article`."""
    filled = [[i for i, cell in enumerate(row) if cell != ""] for row in top]
    used = set(chain.from_iterable(filled))
    widths = [len(own) + sum(i < own[0] for i in used) for own in filled]  # pandas gives its index no name
    full = max(median_high(widths), min(2, max(widths)))
    known = [known_names(row, how) for row in top]
    wide = [at for at, width in enumerate(widths) if width >= full]
    named = [at for at, width in enumerate(widths) if known[at] and (width > 1 or len(top[at]) == 1 < len(used))]
    named_and_wide = [at for at in wide if known[at]]
    return (named_and_wide or sorted(named, key=lambda at: (-known[at], -widths[at])) or wide)[0]


def under_header(name: str, rows: Iterable[Row], how: Reading) -> Iterator[Record]:
    """Titles above the header, empty rows, and a header that is repeated are no examples."""
    numbered, top, seen = enumerate(rows, 1), list[tuple[int, Row]](), list[tuple[int, Row]]()
    for number, row in numbered:
        seen.append((number, row))
        top += [(number, row)] * is_filled(row)
        if len(top) == HEADER_WITHIN:
            break
    if not top:
        return
    start, titles = top[header_at([row for _, row in top], how)]
    header = [str(cell).strip() for cell in titles]
    if repeated := [title for title, count in Counter(filter(None, header)).items() if count > 1]:
        raise SummLensError(f"{name} has more than one column named {repeated[0]!r}. Rename one.")
    for number, row in chain(islice(seen, start, None), numbered):
        if any(str(cell).strip() for cell in row[len(header) :]):
            raise SummLensError(
                f"{name}, row {number} has {len(row)} cells under a header of {len(header)}. Is a text not in quotes?"
            )
        is_missing_text = len(row) == len(header) == 1 and not str(row[0]).strip()  # it keeps the later ones in place
        if (is_filled(row) or is_missing_text) and list(row) != list(titles):
            cells = enumerate(zip(header, row, strict=False), 1)
            values = {
                title or f"column {i}": None if cell == "" else cell
                for i, (title, cell) in cells
                if title or cell != ""
            }
            yield Record(f"{name}, row {number}", to_json(values))
