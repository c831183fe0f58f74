"""One file as records. A new format is one function and one entry in `READERS`."""

import csv
import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.reading.columns import names_a_text
from summlens.pipeline.reading.decoding import opened, text_lines
from summlens.pipeline.reading.options import Reading
from summlens.pipeline.reading.records import FORMULA, Record, Table, numbered, to_json

_HEADER_WITHIN = 30  # rows


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_file(path: Path, how: Reading) -> Table:
    if format_of(path) not in READERS:
        raise SummLensError(
            f"The name {path} gives no format. These are read: {', '.join(READERS)}.\n"
            "If it holds one source a line, name the summaries with --reference-file FILE or --summary-file NAME=FILE."
        )
    return READERS[format_of(path)](path, how)


def _jsonl(path: Path, how: Reading) -> Table:
    lines = enumerate(text_lines(path, how), 1)
    return Table(Record(f"{path}, line {number}", text) for number, line in lines if (text := line.strip()))


def _json(path: Path, how: Reading) -> Table:
    """A list of examples, an object with one such list, or JSON lines, which `datasets` writes under this name."""
    first, second, *_ = (*islice(filter(str.strip, text_lines(path, how)), 2), "", "")
    if first.startswith("{") and first.rstrip().endswith("}") and second.startswith("{"):
        return _jsonl(path, how)
    try:
        content = json.loads("".join(text_lines(path, how)), strict=False)
    except json.JSONDecodeError as error:
        raise SummLensError(f"{path} is not valid JSON: {error}.") from error
    if isinstance(content, dict):
        is_by_column = len(content) > 1 and all(isinstance(own, list | dict) for own in content.values())
        lists = {
            key: rows for key, rows in content.items() if rows and isinstance(rows, list) and isinstance(rows[0], dict)
        }
        if is_by_column and not lists:
            raise SummLensError(
                f'{path} is laid out by column. Save a list of examples, as pandas does with orient="records".'
            )
        content = lists[_chosen(path, "list", "--split", list(lists), how.split)] if lists else [content]
    return Table(numbered(str(path), content if isinstance(content, list) else [content]))


def _parquet(path: Path, how: Reading) -> Table:
    def rows() -> Iterator[dict[str, Any]]:
        with opened(path) as file:
            for batch in pq.ParquetFile(file).iter_batches(256):
                yield from batch.to_pylist()

    with opened(path) as file:
        return Table(numbered(str(path), rows()), pq.read_schema(file))


def _delimited(path: Path, how: Reading) -> Table:
    from clevercsv import Detector

    sample = "".join(islice(text_lines(path, how, ""), 200))[:60_000].replace("\0", "")
    is_tsv = format_of(path) == ".tsv" and "\t" in sample
    dialect = Detector().detect(sample, delimiters=["\t"] if is_tsv else [",", ";", "\t", "|"])
    delimiter = "\t" if is_tsv else (dialect and dialect.delimiter) or ","
    is_padded = f"{delimiter} " in sample.partition("\n")[0] and delimiter != "\t"
    csv.field_size_limit(2**31 - 1)

    def rows(quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[list[str]]:
        lines = text_lines(path, how, "")
        reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=is_padded, strict=True)
        try:
            for row in reader:
                yield [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in row]
        except csv.Error as error:
            raise SummLensError(
                f"{path} has a quotation mark out of place by line {reader.line_num}: {error}."
            ) from error

    if delimiter == "\t":  # many TSV files use no quoting at all, and then a text may well open with a quotation mark
        try:
            deque(rows(), maxlen=0)
        except SummLensError:
            return Table(_under_header(str(path), rows(csv.QUOTE_NONE), how))
    return Table(_under_header(str(path), rows(), how))


def _spreadsheet(path: Path, how: Reading) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    def cells(sheet: str, limit: int | None = None) -> Iterator[list[Any]]:
        for row in book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False, nrows=limit):
            yield [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]

    try:
        with opened(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = book.sheet_names
        likely = [sheet for sheet in sheets if any(_known_names(row, how) for row in cells(sheet, _HEADER_WITHIN))]
        sheet = _chosen(path, "sheet", "--sheet", sheets if how.sheet else likely or sheets, how.sheet)
        return Table(_under_header(f"{path}, sheet {sheet}", list(cells(sheet)), how))
    except CalamineError as error:
        raise SummLensError(f"{path} is not a workbook that can be read: {error}.") from error


def _chosen(path: Path, kind: str, flag: str, names: list[str], wanted: str | None) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    problem = f"no {kind} {wanted!r}" if wanted else f"more than one {kind} of examples"
    raise SummLensError(f"{path} has {problem}. Name one with {flag}: {', '.join(names)}.")


def _known_names(row: Sequence[Any], how: Reading) -> int:
    """How much a row looks like a header. A title is one cell, whatever it says."""
    filled = [cell for cell in row if cell != ""]
    return sum(isinstance(cell, str) and names_a_text(cell, how) for cell in filled) if len(filled) > 1 else 0


def _under_header(name: str, rows: Iterable[Sequence[Any]], how: Reading) -> Iterator[Record]:
    """Titles above the header, empty rows, and a header that is repeated are no examples."""
    filled = ((number, row) for number, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row))
    top = list(islice(filled, _HEADER_WITHIN))
    if not top:
        return
    merits = [_known_names(row, how) for _, row in top]
    merits = merits if any(merits) else [sum(cell != "" for cell in row) for _, row in top]
    at = merits.index(max(merits))
    header = [str(cell).strip() for cell in top[at][1]]
    if repeated := [title for title, count in Counter(filter(None, header)).items() if count > 1]:
        raise SummLensError(f"{name} has more than one column named {repeated[0]!r}. Rename one.")
    for number, row in chain(top[at + 1 :], filled):
        if any(cell != "" for cell in row[len(header) :]):
            raise SummLensError(
                f"{name}, row {number} has {len(row)} cells under a header of {len(header)}. Is a text not in quotes?"
            )
        if list(row) != list(top[at][1]):
            cells = enumerate(zip(header, row, strict=False), 1)
            values = {
                title or f"column {i}": None if cell == "" else cell
                for i, (title, cell) in cells
                if title or cell != ""
            }
            yield Record(f"{name}, row {number}", to_json(values))


READERS: dict[str, Callable[[Path, Reading], Table]] = {
    ".jsonl": _jsonl,
    ".ndjson": _jsonl,
    ".json": _json,
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _spreadsheet,
    ".parquet": _parquet,
}
