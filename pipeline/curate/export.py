"""Writes files for the user: all of them or none, and never over what they did not mean to lose."""

import base64
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from summlens.pipeline.curate.formats import EXACT, Batches, Dataset, writer_for
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.files import marks_of, written_whole
from summlens.pipeline.reading.records import Record, Spool
from summlens.pipeline.store.store import Store
from summlens.pipeline.text.text import Bools

Output = tuple[Path, Callable[[Path], list[str]]]  # where, and what writes it to a draft and says what to know


def rows_output(path: Path, batches: Batches, dataset: Dataset) -> Output:
    write = writer_for(path)
    return path, lambda draft: write(draft, batches, dataset)


def text_output(path: Path, text: str) -> Output:
    def write(draft: Path) -> list[str]:
        draft.write_text(text, encoding="utf-8")
        return []

    return path, write


def example_outputs(store: Store, parts: Sequence[tuple[Path, Bools]]) -> list[Output]:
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


def write_outputs(store: Store, outputs: Sequence[Output], *, overwrite: bool = False) -> list[str]:
    paths = [path for path, _ in outputs]
    if inside := [path for path in paths if path.resolve().is_relative_to(store.folder.resolve())]:
        raise SummLensError(f"{inside[0]} is inside the store. Give another name.")
    check_places(paths, store.manifest.input_files, overwrite=overwrite)
    return write_all(outputs)


def write_all(outputs: Sequence[Output]) -> list[str]:
    remarks = []
    try:
        with ExitStack() as drafts:
            for path, write in outputs:
                remarks += [f"{path.name}: {remark}" for remark in write(drafts.enter_context(written_whole(path)))]
    except UnicodeEncodeError as error:
        near = ascii(error.object[max(0, error.start - 20) : error.end + 20])
        raise SummLensError(f"{path} cannot hold the half of a surrogate pair in {near}. {EXACT}") from None
    except OSError as error:
        raise SummLensError(f"{path} cannot be written: {error.strerror or error}.") from error
    return remarks


def check_places(paths: list[Path], input_marks: list[str], *, overwrite: bool) -> None:
    for i, path in enumerate(paths):
        if any(str(path.resolve()).casefold() == str(other.resolve()).casefold() for other in paths[:i]):
            raise SummLensError(f"{path} is named for two outputs. Give each its own file.")
        if path.is_dir():
            raise SummLensError(f"{path} is a folder. Give another name.")
        if path.is_file() and set(marks_of(path)) & set(input_marks):
            raise SummLensError(f"{path} holds the input, which is never overwritten. Give another name.")
        if path.exists() and not overwrite:
            raise SummLensError(f"{path} exists. Give another name, or add --overwrite.")
