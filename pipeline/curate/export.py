"""A store's examples, written as they were given."""

import base64
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.records import Record, Spool
from summlens.pipeline.formats.writing.outputs import Output, check_places, rows_output, write_all
from summlens.pipeline.formats.writing.writers import Dataset
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.text.text import Bools


def example_outputs(store: StoreReader, parts: Sequence[tuple[Path, Bools]]) -> list[Output]:
    """For each path, the input's rows that its mask picks."""

    manifest = store.manifest
    shards = range(len(manifest.shards))

    def in_shards(mask: Bools | None, column: str) -> Iterator[list[Any]]:
        for shard in shards:
            rows, own = manifest.rows_of(shard), store.read("examples", shard, columns=[column])[column]
            yield pc.list_flatten(own if mask is None else own.filter(mask[rows.start : rows.stop])).to_pylist()

    def records(mask: Bools | None = None) -> Iterator[list[str]]:
        if "system" not in manifest.columns:
            yield from in_shards(mask, "records")
            return
        spool = Spool()  # in long form, an example's rows may lie anywhere in the input
        for record in chain.from_iterable(in_shards(mask, "records")):
            spool.add(Record("", record))
        order = np.argsort(np.fromiter(chain.from_iterable(in_shards(mask, "record_numbers")), np.int64)).tolist()
        for first in range(0, len(order), 500):
            yield [spool[i].text for i in order[first : first + 500]]

    schema = manifest.input_schema and pa.ipc.read_schema(pa.py_buffer(base64.b64decode(manifest.input_schema)))
    dataset = Dataset(records, schema)
    return [rows_output(path, records(mask), dataset) for path, mask in parts]


def write_outputs(store: StoreReader, outputs: Sequence[Output], *, overwrite: bool = False) -> list[str]:
    paths = [path for path, _ in outputs]
    if inside := [path for path in paths if path.resolve().is_relative_to(store.folder.resolve())]:
        raise SummLensError(f"{inside[0]} is inside the store. Give another name.")
    check_places(paths, store.manifest.input_files, overwrite=overwrite)
    return write_all(outputs)
