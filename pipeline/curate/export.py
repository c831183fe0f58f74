"""A store's examples, written as they were given, but for what was mended or asked for."""

import base64
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.added_columns import MENDED, AddedColumns
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.formats.reading.records import Record, Spool, to_json
from summlens.pipeline.formats.reading.rewriting import with_summary
from summlens.pipeline.formats.writing.dataset import EXACT, Dataset, Replayed
from summlens.pipeline.formats.writing.outputs import Output, check_places, rows_output, write_all
from summlens.pipeline.formats.writing.writers import WRITERS
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.text.text import Bools

LINE_ALIGNED = "source"
ENDINGS = (*WRITERS, LINE_ALIGNED)

_LINE_BREAK = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")  # all at which Python's splitlines parts a text
_BATCH = 500


class Export:
    def __init__(self, outcome: Outcome, *, with_scores: bool = False, with_reasons: bool = False) -> None:
        self._outcome, self._store = outcome, outcome.queries.store
        self._added = AddedColumns(outcome, with_scores=with_scores, with_reasons=with_reasons)

    def outputs(self, parts: Sequence[tuple[Path, Bools]]) -> list[Output]:
        """For each path, the examples that its mask picks."""
        unwritten = np.ones_like(self._outcome.kept)
        if len({_ending(path) for path, _ in parts}) == 1:  # one format's writer does not check for another
            for _, mask in parts:
                unwritten &= ~mask
        given = self._store.manifest.input_schema
        schema = given and pa.ipc.read_schema(pa.py_buffer(base64.b64decode(given)))
        everything = partial(self._records, np.ones_like(unwritten))
        dataset = Dataset(everything, schema, Replayed(partial(self._records, unwritten)), self._added.types)
        found = []
        for path, mask in parts:
            if _ending(path) == LINE_ALIGNED:
                found += self._line_aligned(path, mask)
            else:
                _, write = rows_output(path, Replayed(partial(self._records, mask)), dataset)
                found.append((path, partial(self._write_rows, write, mask)))
        return found

    def _write_rows(self, write: Callable[[Path], list[str]], mask: Bools, draft: Path) -> list[str]:
        """Records stay as they were given, so those of several inputs may differ in their columns."""
        remarks = write(draft)
        inputs = [own for own in self._store.manifest.inputs if mask[own.first_row :][: own.examples].any()]
        if len(layouts := {frozenset(own.columns.items()): own for own in inputs}) > 1:
            listed = "; ".join(
                f"{own.name} has {', '.join(dict.fromkeys(own.columns.values()))}" for own in layouts.values()
            )
            remarks.append(
                f"Its rows keep the columns of their inputs, which differ: {listed}. "
                f"A name that ends in .{LINE_ALIGNED} gives sources and summaries in one layout."
            )
        return remarks

    def _shards(self, mask: Bools) -> Iterator[tuple[int, Bools, list[int]]]:
        """Those that hold a picked example, each with its part of the mask, and the picked rows."""
        manifest = self._store.manifest
        for shard in range(len(manifest.shards)):
            rows = manifest.rows_of(shard)
            if (own := mask[rows.start : rows.stop]).any():
                yield shard, own, (np.flatnonzero(own) + rows.start).tolist()

    def _column(self, shard: int, name: str, picked: Bools) -> Any:
        return self._store.read("examples", shard, columns=[name])[name].filter(picked)

    def _records(self, mask: Bools) -> Iterator[list[str]]:
        """In the input's order."""
        if not any("system" in own.columns for own in self._store.manifest.inputs):
            yield from self._records_by_example(mask)
            return
        spool = Spool()  # in long form, an example's rows may lie anywhere in the input
        for record in chain.from_iterable(self._records_by_example(mask)):
            spool.add(Record("", record))
        numbers = (pc.list_flatten(self._column(s, "record_numbers", own)) for s, own, _ in self._shards(mask))
        order = np.argsort(np.fromiter(chain.from_iterable(own.to_pylist() for own in numbers), np.int64)).tolist()
        for first in range(0, len(order), _BATCH):
            yield [spool[i].text for i in order[first : first + _BATCH]]

    def _records_by_example(self, mask: Bools) -> Iterator[list[str]]:
        is_exact = not self._added.types
        for shard, picked, rows in self._shards(mask):
            records = self._column(shard, "records", picked)
            if is_exact:
                yield pc.list_flatten(records).to_pylist()
                continue
            summaries = self._summaries(shard, picked) if self._outcome.mended[rows].any() else [None] * len(rows)
            examples = zip(rows, records.to_pylist(), summaries, strict=True)
            yield [record for example in examples for record in self._rewritten(*example)]

    def _rewritten(self, row: int, records: list[str], summary: str | None) -> list[str]:
        """In long form, only the rows that hold the mended summary say that they were mended."""
        added, system = self._added.of(row), self._outcome.recipe.system
        if not (how := added.pop(MENDED, None)):
            return [_with_columns(record, added) for record in records]
        try:
            mended = with_summary(records, self._store.manifest.input_of(row).columns, system, summary or "")
        except SummLensError as error:
            name = self._outcome.queries.by_row(system, ["id"])["id"][row]
            raise SummLensError(f"The example {name} cannot be written as {how}. {error}") from error
        return [
            _with_columns(new, added if new == old else {MENDED: how} | added)
            for old, new in zip(records, mended, strict=True)
        ]

    def _summaries(self, shard: int, picked: Bools) -> list[str | None]:
        return [text for text, is_picked in zip(self._outcome.summaries(shard), picked, strict=True) if is_picked]

    def _line_aligned(self, path: Path, mask: Bools) -> list[Output]:
        """NAME.source and NAME.target. The ids and any added columns go beside them, on the same lines."""

        def sources(shard: int, picked: Bools, _rows: list[int]) -> Any:
            return self._column(shard, "document", picked).to_pylist()

        def targets(shard: int, picked: Bools, _rows: list[int]) -> Any:
            return self._summaries(shard, picked)

        def added(shard: int, picked: Bools, rows: list[int]) -> Any:
            ids = self._column(shard, "id", picked).to_pylist()
            lines = (to_json({"id": name} | self._added.of(row)) for row, name in zip(rows, ids, strict=True))
            return [_LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in lines]

        def writer(texts: Callable[[int, Bools, list[int]], Any]) -> Callable[[Path], list[str]]:
            return lambda draft: _write_lines(draft, chain.from_iterable(texts(*own) for own in self._shards(mask)))

        return list(zip(files_of(path), map(writer, (sources, targets, added)), strict=True))


def files_of(path: Path) -> list[Path]:
    """What an export of examples under this name writes."""
    if _ending(path) not in ENDINGS:
        raise SummLensError(f"The name {path} gives no format. End it in one of: .{', .'.join(ENDINGS)}")
    return [path, path.with_suffix(".target"), path.with_suffix(".info")] if _ending(path) == LINE_ALIGNED else [path]


def _ending(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def _with_columns(record: str, values: dict[str, Any]) -> str:
    """An export that was scored again has such columns already, and the new values take their place."""
    own = Record("", record)
    if values and '"summlens_' in record:
        own = own.only(own.values().keys() - values)
    return own.with_values(values).text


def _write_lines(path: Path, texts: Iterator[str | None]) -> list[str]:
    joined = empty = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for text in texts:
            lines = (text or "").splitlines()
            joined += len(lines) > 1
            empty += not any(lines)
            file.write(" ".join(filter(None, lines)) + "\n")
    remarks = []
    if joined:
        remarks.append(f"Line breaks became spaces in {joined:,} of the texts. {EXACT}")
    if empty:
        remarks.append(f"A missing text left {empty:,} of the lines empty.")
    return remarks


def check_outputs(store: StoreReader, paths: list[Path], *, overwrite: bool = False) -> None:
    if inside := [path for path in paths if path.resolve().is_relative_to(store.folder.resolve())]:
        raise SummLensError(f"{inside[0]} is inside the store. Give another name.")
    check_places(paths, store.manifest.input_files, overwrite=overwrite)


def write_outputs(store: StoreReader, outputs: Sequence[Output], *, overwrite: bool = False) -> list[str]:
    check_outputs(store, [path for path, _ in outputs], overwrite=overwrite)
    return write_all(outputs)
