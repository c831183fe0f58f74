"""CSV and TSV."""

import codecs
import csv
import io
from collections.abc import Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import LABEL
from summlens.pipeline.formats.reading.decoding import format_of, opened, text_lines
from summlens.pipeline.formats.reading.grids import HEADER_WITHIN, header_at, is_filled, known_names, under_header
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import FORMULA, Table

_DELIMITERS = ",;\t|"


def read_delimited(path: Path, how: Reading) -> Table:
    csv.field_size_limit(2**31 - 1)
    sample = "".join(islice(text_lines(path, how, ""), 200))[:60_000].replace("\0", "")
    delimiter = _delimiter(sample, "\t" if format_of(path) == ".tsv" else ",", how)
    header = _header(sample, delimiter, how)
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "skipinitialspace": delimiter != "\t" and any(cell.startswith(" ") for cell in header[1:]),
        "quoting": csv.QUOTE_NONE if delimiter == "\t" and not _has_quoting(path, how, header) else csv.QUOTE_MINIMAL,
    }
    with opened(path) as file:  # an export, which is made for spreadsheets, has this mark and guards its formulas
        is_guarded = file.read(3) == codecs.BOM_UTF8

    def rows() -> Iterator[list[str]]:
        reader = csv.reader(text_lines(path, how, ""), strict=True, **dialect)
        try:
            for row in reader:
                yield [cell[1:] if is_guarded and cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in row]
        except csv.Error as error:
            raise SummLensError(
                f"{path} has a quotation mark out of place by line {reader.line_num}: {error}."
            ) from error

    return Table(under_header(str(path), rows(), how))


def _top(sample: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    return list(islice(filter(is_filled, rows), HEADER_WITHIN))


def _header(sample: str, delimiter: str, how: Reading) -> list[str]:
    return top[header_at(top, how)] if (top := _top(sample, delimiter)) else []


def _delimiter(sample: str, usual: str, how: Reading) -> str:
    """The header knows best, as texts are full of commas and semicolons."""
    merits = {own: known_names(_header(sample, own, how), how) for own in usual + _DELIMITERS}
    best = [own for own, merit in merits.items() if merit == max(merits.values())]
    top = _top(sample, usual)
    is_regular = len(set(map(len, top))) == 1 and not set("".join(top[0])) & set(_DELIMITERS)
    if is_regular and (len(top[0]) > 1 or merits[best[0]] < 2):  # one column may be a title, and a table under it
        return usual
    if len(best) == 1 or (usual in best and (merits[usual] or (usual == "\t" and usual in sample))):
        return best[0]
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=best)
    return (dialect and dialect.delimiter) or best[0]


def _has_quoting(path: Path, how: Reading, header: list[str]) -> bool:
    """Many TSV files have none. A text may then open with a quotation mark, and a later one end in another."""
    lines, copies = tee(text_lines(path, how, ""))
    reader = csv.reader(lines, delimiter="\t", strict=True)
    bare = (line.rstrip("\r\n").split("\t") for line in copies)
    labels = set(range(len(header)))  # the columns that have an id or the like on every line
    done, has_bare_marks, joined_at = 0, False, None
    try:
        for row in reader:
            own = [cells for cells in islice(bare, reader.line_num - done) if cells != [""]]
            if own and row == own[0]:
                has_bare_marks = has_bare_marks or any('"' in cell for cell in row)
            elif own and list(map(len, own)) != [len(row)]:
                if any(len(cells) != len(header) for cells in own):
                    return True  # without quoting, this would be no table
                joined_at = joined_at or done + 1
            if len(row) == len(header) and row != header:
                labels = {i for i in labels if all(LABEL.fullmatch(cells[i]) for cells in own)}
            done = reader.line_num
    except csv.Error:
        cells = next(bare)
        return len(cells) < len(header) and cells[-1].startswith('"') and cells[-1].count('"') % 2 == 1  # cut short
    if joined_at and not has_bare_marks and not labels:
        raise SummLensError(
            f"{path}, line {joined_at} opens a quotation mark that a later line closes, so those lines may be one "
            "example or several.\nSave the file as CSV or JSONL."
        )
    return not (has_bare_marks or joined_at)
