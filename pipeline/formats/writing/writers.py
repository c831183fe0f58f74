"""Writes JSON records as JSONL, Parquet, CSV or xlsx, a batch at a time. Each returns what the user should know."""

import json
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.records import AS_TYPED, FORMULA, Number
from summlens.pipeline.formats.writing.dataset import DECODER, EXACT, Batches
from summlens.pipeline.formats.writing.dataset import Dataset as Dataset
from summlens.pipeline.formats.writing.parquet import write_parquet

_CELL_UNITS, _SHEET_ROWS, _SHEET_COLUMNS = 32_767, 1_048_576, 16_384
_PLAIN = frozenset({str, Number, type(None)})


def write_jsonl(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in batches:
            file.writelines(record + "\n" for record in batch)
    return []


def _cells(batches: Batches, dataset: Dataset) -> Iterator[list[str | None]]:
    """The header, then each row. Numbers stay as they were typed, and booleans, lists and objects become JSON."""
    for batch in dataset.unchecked():
        dataset.require_names(list(map(DECODER.decode, batch)))
    names = dataset.names
    yield list(names)
    for batch in batches:
        dataset.require_names(rows := list(map(AS_TYPED.decode, batch)))
        for record, row in zip(batch, rows, strict=True):
            if not _PLAIN.issuperset(map(type, row.values())):
                for name, value in DECODER.decode(record).items():
                    if type(row[name]) not in _PLAIN:
                        row[name] = json.dumps(value, ensure_ascii=False)
            yield list(map(row.get, names))


def write_csv(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    """As the csv module writes, in a fifth of its time: it copies long texts a character at a time."""
    guarded = 0
    with path.open("wb", buffering=1 << 20) as file:
        file.write("\ufeff".encode())  # without the mark, Excel guesses another encoding
        for cells in _cells(batches, dataset):
            fields = []
            for cell in cells:
                text = cell or ""
                if FORMULA.match(text) and not isinstance(text, Number):
                    text = f"'{text}"
                    guarded += 1
                if "," in text or '"' in text or "\n" in text or "\r" in text:
                    text = '"' + text.replace('"', '""') + '"'
                fields.append(text.encode())
            file.write((b",".join(fields) or b'""') + b"\r\n")
    if not guarded:
        return []
    return [f"{guarded:,} cells would run as formulas in a spreadsheet, and got a leading apostrophe. {EXACT}"]


def write_xlsx(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter leaves its archive open after a fault. On a full disk it would fail again, aloud, as it is collected.
    archive = BytesIO()
    try:
        with (
            TemporaryDirectory(dir=path.parent) as scratch,
            Workbook(archive, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
        ):
            _fill(book.add_worksheet(), batches, dataset)
    except FileCreateError as error:
        clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    path.write_bytes(archive.getbuffer())
    return []


def _fill(sheet: Any, batches: Batches, dataset: Dataset) -> None:
    for row, cells in enumerate(_cells(batches, dataset)):
        if row >= _SHEET_ROWS or len(cells) > _SHEET_COLUMNS:
            raise SummLensError(
                f"A sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns. Use Parquet or JSONL."
            )
        for column, cell in enumerate(cells):
            if cell is None:
                continue
            if (length := len(cell.encode("utf-16-le")) // 2) > _CELL_UNITS:
                raise SummLensError(
                    f"Row {row + 1:,} of the sheet would have {length:,} characters in {dataset.names[column]}, "
                    f"and a cell holds {_CELL_UNITS:,}. Nothing was written; use JSONL, Parquet or CSV."
                )
            sheet.write_string(row, column, cell)


WRITERS = {"jsonl": write_jsonl, "parquet": write_parquet, "csv": write_csv, "xlsx": write_xlsx}


def writer_for(path: Path) -> Callable[[Path, Batches, Dataset], list[str]]:
    if (ending := path.suffix.lower().lstrip(".")) not in WRITERS:
        raise SummLensError(f"The name {path} gives no format. End it in one of: .{', .'.join(WRITERS)}")
    return WRITERS[ending]
