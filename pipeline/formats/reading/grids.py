"""Rows of cells, from a sheet or a delimited file, as records under their header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median_high
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import names_a_role, normalised
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, to_json

HEADER_WITHIN = 30  # rows
_SENTENCE = re.compile(r"\S+ \S+ .*[.!][\"'”’]?|.{4,}。|.{200,}", re.S)
_LONGEST_NAME = 40  # of the usual ones

Row = Sequence[Any]


def is_filled(row: Row) -> bool:
    """The fence round a table that was copied from a chat is no row."""
    return any(str(cell).strip() for cell in row) and list(row) not in (["```"], ["```csv"], ["```tsv"])


def known_names(row: Row, how: Reading) -> int:
    return sum(isinstance(cell, str) and names_a_role(cell, how) for cell in row)


def _widths(top: Sequence[Row]) -> list[int]:
    filled = [[i for i, cell in enumerate(row) if cell != ""] for row in top]
    used = set(chain.from_iterable(filled))
    return [len(own) + sum(i < own[0] for i in used) for own in filled]  # pandas gives its index no name


def _wide(top: Sequence[Row]) -> list[int]:
    """A title is narrower than its table."""
    widths = _widths(top)
    full = max(median_high(widths), min(2, max(widths)))
    return [at for at, width in enumerate(widths) if width >= full]


def header_at(top: Sequence[Row], how: Reading) -> int:
    """Among filled rows. An example may hold a word such as `article` too."""
    widths, wide, known = _widths(top), _wide(top), [known_names(row, how) for row in top]
    is_table = max(widths) > 1
    named = [at for at, width in enumerate(widths) if known[at] and (width > 1 or (len(top[at]) == 1 and is_table))]
    named_and_wide = [at for at in wide if known[at]]
    return (named_and_wide or sorted(named, key=lambda at: (-known[at], -widths[at])) or wide)[0]


def _is_an_example(row: Row, below: Sequence[Row], how: Reading) -> bool:
    """Whether what should be the header is a row like the others."""
    cells = [str(cell).strip() for cell in row]
    usual = known_names(cells, Reading())
    if any(map(_SENTENCE.fullmatch, cells)):
        return usual < 2 and (len(row) > 1 or not any(known_names(own, Reading()) for own in below))
    if usual or {normalised(name) for name in how.named_columns if not name.isdecimal()} & {*map(normalised, cells)}:
        return False
    longest = max(map(len, cells))
    typical = median_high([max(len(str(cell)) for cell in own) for own in below] or [longest])
    is_asked_by_number = any(map(str.isdecimal, how.named_columns))
    is_text = longest > _LONGEST_NAME or (is_asked_by_number and any(" " in cell for cell in cells))
    return is_text and 2 * longest >= typical


def _is_title(row: Row) -> bool:
    """Rather than a source that has no summary."""
    cells = [str(cell).strip() for cell in row if cell != ""]
    return len(cells) == 1 and not _SENTENCE.fullmatch(cells[0])


def under_header(name: str, rows: Iterable[Row], how: Reading) -> Iterator[Record]:
    """Titles, empty rows and a repeated header are no examples. Without a header, columns are numbered."""
    numbered, top, seen = enumerate(rows, 1), list[tuple[int, Row]](), list[tuple[int, Row]]()
    for number, row in numbered:
        seen.append((number, row))
        if is_filled(row):
            top.append((number, row))
        if len(top) == HEADER_WITHIN:
            break
    if not top:
        return
    filled = [row for _, row in top]
    at = header_at(filled, how)
    start, titles = top[at]
    header = [str(cell).strip() for cell in titles]
    if _is_an_example(titles, filled[at + 1 :], how):
        first = next(i for i, row in enumerate(filled) if i == at or not _is_title(row))
        header = [
            f"column {i}" if any(row[i - 1 : i] not in ([], [""]) for row in filled) else ""
            for i in range(1, len(titles) + 1)
        ]
        start, titles = top[first][0] - 1, []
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
