"""One file as records. A new format is one function and one entry in `READERS`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import names_a_text
from summlens.pipeline.formats.reading.decoding import format_of, opened
from summlens.pipeline.formats.reading.delimited import read_delimited
from summlens.pipeline.formats.reading.grids import HEADER_WITHIN, under_header
from summlens.pipeline.formats.reading.instructions import Reading, chosen
from summlens.pipeline.formats.reading.json_files import read_json
from summlens.pipeline.formats.reading.records import Table, numbered


def read_file(path: Path, how: Reading) -> Table:
    if format_of(path) not in READERS:
        raise SummLensError(
            f"The name {path} gives no format. These are read: {', '.join(READERS)}.\n"
            "If it holds one source a line, name the summaries with --reference-file FILE or --summary-file NAME=FILE."
        )
    return READERS[format_of(path)](path, how)


def _parquet(path: Path, how: Reading) -> Table:
    with opened(path) as file:
        schema, count = pq.read_schema(file), pq.read_metadata(file).num_rows
    # pandas keeps evenly spaced ids as a range in the schema, and not as a column.
    indexes = [own for own in (schema.pandas_metadata or {}).get("index_columns", ()) if isinstance(own, dict)]
    ranges = {str(own["name"]): range(own["start"], own["stop"], own["step"]) for own in indexes if own["name"]}
    ids = {name: own for name, own in ranges.items() if len(own) == count and name not in schema.names}

    def rows() -> Iterator[dict[str, Any]]:
        with opened(path) as file:
            plain = (row for batch in pq.ParquetFile(file).iter_batches(256) for row in batch.to_pylist())
            yield from ({name: own[i] for name, own in ids.items()} | row for i, row in enumerate(plain))

    return Table(numbered(str(path), rows()), schema)


def _arrow(path: Path, how: Reading) -> Table:
    """A stream, as `datasets` writes it."""

    def rows() -> Iterator[dict[str, Any]]:
        with opened(path) as file:
            for batch in pa.ipc.open_stream(file):
                yield from batch.to_pylist()

    with opened(path) as file:
        return Table(numbered(str(path), rows()), pa.ipc.open_stream(file).schema)


def _spreadsheet(path: Path, how: Reading) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    def cells(sheet: str, limit: int | None = None) -> Iterator[list[Any]]:
        for row in book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False, nrows=limit):
            yield [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]

    def is_header(row: list[Any]) -> bool:
        """A title is one cell, whatever it says."""
        return len(row) - row.count("") > 1 and any(isinstance(cell, str) and names_a_text(cell, how) for cell in row)

    try:
        with opened(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = book.sheet_names
        likely = [sheet for sheet in sheets if any(map(is_header, cells(sheet, HEADER_WITHIN)))]
        sheet = chosen(path, "sheet", "--sheet", sheets if how.sheet else likely or sheets, how.sheet, how)
        return Table(under_header(f"{path}, sheet {sheet}", list(cells(sheet)), how))
    except CalamineError as error:
        raise SummLensError(f"{path} is not a workbook that can be read: {error}.") from error


READERS: dict[str, Callable[[Path, Reading], Table]] = {
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".json": read_json,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".xlsx": _spreadsheet,
    ".parquet": _parquet,
    ".arrow": _arrow,
}
