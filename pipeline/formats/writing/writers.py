"""Writes JSON records as JSONL, Parquet, CSV or xlsx, a batch at a time. Each returns what the user should know."""

import base64
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.records import AS_TYPED, FORMULA

Batches = Iterable[list[str]]

EXACT = "JSONL is the exact form."
_CELL_UNITS, _SHEET_ROWS, _SHEET_COLUMNS = 32_767, 1_048_576, 16_384
_RESTORED = (  # the types that a JSON record does not show
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal),
    *(pa.types.is_timestamp, pa.types.is_date, pa.types.is_binary, pa.types.is_large_binary),
)
_SPELT_OUT = re.compile(r"(?:^|: )(?:time|date|duration|decimal|\w*binary)\w*(?![\w:])")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Dataset:
    """All the records that some files share between them, so that those files get the same columns."""

    batches: Callable[[], Batches]
    schema: Any = None  # of a typed input

    @cached_property
    def names(self) -> list[str]:
        return list(
            dict.fromkeys(name for batch in self.batches() for record in batch for name in _DECODER.decode(record))
        )

    @cached_property
    def types(self) -> dict[str, Any]:
        """None for a column that no one Parquet type can hold."""
        types: dict[str, Any] = {}
        for batch in self.batches():
            rows = list(map(_DECODER.decode, batch))
            for name in dict.fromkeys(name for row in rows for name in row):
                types[name] = _widened(types.get(name, pa.null()), [row.get(name) for row in rows])
        return {name: None if kind is None or "struct<>" in str(kind) else kind for name, kind in types.items()}


def _widened(known: Any, values: list[Any]) -> Any:
    if known is None:
        return None
    if known in (pa.null(), pa.string()) and {type(value) for value in values} - {type(None)} == {str}:
        return pa.string()
    try:
        pa.array(list(map(_spell_truths, values)))  # raises where they mix with numbers, which Arrow would let pass
        both = [pa.schema({"column": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(both, promote_options="permissive").field(0).type
    except (pa.ArrowException, OverflowError):
        return None


def _spell_truths(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _spell_truths(own) for name, own in value.items()}
    return (
        list(map(_spell_truths, value)) if isinstance(value, list) else str(value) if isinstance(value, bool) else value
    )


def write_jsonl(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in batches:
            file.writelines(record + "\n" for record in batch)
    return []


def write_parquet(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    mixed = [name for name, kind in dataset.types.items() if kind is None]
    schema = pa.schema({name: pa.string() if kind is None else kind for name, kind in dataset.types.items()})
    original = {field.name: field.type for field in dataset.schema or () if any(test(field.type) for test in _RESTORED)}
    final = pa.schema({field.name: original.get(field.name, field.type) for field in schema})
    binary = [name for name, kind in original.items() if kind in (pa.binary(), pa.large_binary())]
    schema = pa.schema({field.name: pa.binary() if field.name in binary else field.type for field in schema})
    with pq.ParquetWriter(path, final, compression="zstd") as writer:
        for batch in filter(None, batches):
            rows = list(map(_DECODER.decode, batch))
            for row in rows:
                row.update({name: json.dumps(row[name]) for name in mixed if row.get(name) is not None})
                row.update({name: base64.b64decode(row[name]) for name in binary if row.get(name) is not None})
            try:
                writer.write_table(pa.Table.from_pylist(rows, schema).cast(final))
            except pa.ArrowInvalid as error:
                raise SummLensError(f"A value would not survive in Parquet ({error}). {EXACT}") from error
    changed = [f.name for f in dataset.schema or () if f.name not in original and _SPELT_OUT.search(str(f.type))]
    remarks = [f"The times or bytes within these columns are now text: {', '.join(changed)}."] * bool(changed)
    return remarks + [
        f"These columns mix types, so Parquet holds them as JSON text: {', '.join(mixed)}. {EXACT}"
    ] * bool(mixed)


def _cells(batches: Batches, names: list[str]) -> Iterator[list[str | None]]:
    """The header, then each row."""
    yield list(names)
    for batch in batches:
        for record in batch:
            row = AS_TYPED.decode(record)
            nested = {name for name, value in row.items() if not isinstance(value, str | None)}
            if nested:
                row |= {n: json.dumps(v, ensure_ascii=False) for n, v in _DECODER.decode(record).items() if n in nested}
            yield [row.get(name) for name in names]


def write_csv(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    guarded = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the mark, Excel guesses another encoding
        writer = csv.writer(file)
        for cells in _cells(batches, dataset.names):
            runs = [type(cell) is str and bool(FORMULA.match(cell)) for cell in cells]
            guarded += sum(runs)
            writer.writerow([f"'{cell}" if is_formula else cell for cell, is_formula in zip(cells, runs, strict=True)])
    return [f"{guarded:,} cells would run as formulas in a spreadsheet, and got a leading apostrophe. {EXACT}"] * bool(
        guarded
    )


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
    for row, cells in enumerate(_cells(batches, dataset.names)):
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
