"""JSON records as Parquet, with the types that the input had."""

import base64
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json
import pyarrow.parquet as pq

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.writing.dataset import DECODER, EXACT, Batches, Dataset

_RESTORED = (  # the types that a JSON record does not show
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal),
    *(pa.types.is_timestamp, pa.types.is_date, pa.types.is_binary, pa.types.is_large_binary),
)
_SPELT_OUT = re.compile(r"(?:^|: )(?:time|date|duration|decimal|\w*binary)\w*(?![\w:])")
_EXACT_WHOLE_NUMBERS = 2.0**53  # a double holds every one below this


def write_parquet(path: Path, batches: Batches, dataset: Dataset) -> list[str]:
    columns = _Columns(dataset)
    for batch in dataset.unchecked():
        if columns.parsed_by_arrow(batch) is None:
            dataset.require_types(list(map(DECODER.decode, batch)))
    with pq.ParquetWriter(path, columns.in_file, compression="zstd") as writer:
        for batch in filter(None, batches):
            try:
                table = columns.parsed_by_arrow(batch) or columns.parsed_by_python(batch)
                writer.write_table(table.cast(columns.in_file))
            except pa.ArrowInvalid as error:
                raise SummLensError(f"A value would not survive in Parquet ({error}). {EXACT}") from error

    remarks = []
    if columns.spelt_out:
        remarks.append(f"The times or bytes within these columns are now text: {', '.join(columns.spelt_out)}.")
    if mixed := ", ".join(columns.mixed):
        remarks.append(f"These columns mix types, so Parquet holds them as JSON text: {mixed}. {EXACT}")
    return remarks


class _Columns:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        given = {field.name: field.type for field in dataset.schema or () if field.name in dataset.types}
        restored = {name: kind for name, kind in given.items() if any(test(kind) for test in _RESTORED)}
        self.spelt_out = [name for name, kind in given.items() if name not in restored and _SPELT_OUT.search(str(kind))]
        # Parquet has no object without fields.
        self.mixed = [name for name, kind in dataset.types.items() if kind is None or "struct<>" in str(kind)]
        self._binary = [name for name, kind in restored.items() if kind in (pa.binary(), pa.large_binary())]

        in_records = dataset.types | dict.fromkeys(self.mixed, pa.string())
        self._parsed = pa.schema(in_records | dict.fromkeys(self._binary, pa.binary()))
        self.in_file = pa.schema(in_records | restored)

    def parsed_by_arrow(self, batch: list[str]) -> Any:
        """Three times as fast. None where a record does not fit the columns, or Arrow might read it otherwise."""
        if self.mixed or self._binary:
            return None
        with suppress(pa.ArrowException, UnicodeEncodeError):
            content = b"\n".join(map(str.encode, batch))
            reading = arrow_json.ReadOptions(use_threads=False, block_size=min(len(content) + 1, 2**30))
            parsing = arrow_json.ParseOptions(self._parsed, unexpected_field_behavior="error")
            table = arrow_json.read_json(pa.BufferReader(content), reading, parsing)
            table.validate(full=True)
            if len(table) == len(batch) and not any(_may_be_rounded(own.combine_chunks()) for own in table.columns):
                return table
        return None

    def parsed_by_python(self, batch: list[str]) -> Any:
        self._dataset.require_types(rows := list(map(DECODER.decode, batch)))
        for row in rows:
            row.update({name: json.dumps(row[name]) for name in self.mixed if row.get(name) is not None})
            row.update({name: base64.b64decode(row[name]) for name in self._binary if row.get(name) is not None})
        return pa.Table.from_pylist(rows, self._parsed)


def _may_be_rounded(values: Any) -> bool:
    if pa.types.is_list(values.type):
        return _may_be_rounded(values.flatten())
    if pa.types.is_struct(values.type):
        return any(map(_may_be_rounded, values.flatten()))
    return pa.types.is_floating(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= _EXACT_WHOLE_NUMBERS
