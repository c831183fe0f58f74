"""The one reader. It checks the whole input first, so that a fault on its last line is named before the long work."""

import hashlib
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example, Metadata
from summlens.pipeline.basics.files import marks_of
from summlens.pipeline.formats.reading.archives import on_disk
from summlens.pipeline.formats.reading.beside import with_side_files
from summlens.pipeline.formats.reading.columns import LABEL_SAMPLE, Columns, choose_columns, label_columns
from summlens.pipeline.formats.reading.decoding import guesses, unpacked
from summlens.pipeline.formats.reading.examples import MAX_SYSTEMS, group_long_form, make_example
from summlens.pipeline.formats.reading.instructions import Reading, refuse_unheeded
from summlens.pipeline.formats.reading.origins import Origin, open_origin
from summlens.pipeline.formats.reading.records import Spool
from summlens.pipeline.formats.reading.repeats import NO_TWIN, Repeats
from summlens.pipeline.formats.reading.survey import Survey, out_of_order

_SAMPLE = 200
_NAME_LENGTH = 60


@dataclass(frozen=True)
class Rows:
    """The chosen examples, as often as they are wanted."""

    spool: Spool
    groups: Sequence[int | list[int]]  # the records of each example
    columns: Columns
    systems: list[str]

    def __iter__(self) -> Iterator[Example]:
        return map(self.example, range(len(self.groups)))

    def example(self, row: int) -> Example:
        numbers = [group] if isinstance(group := self.groups[row], int) else group
        return make_example(row, [self.spool[i] for i in numbers], numbers, self.columns, self.systems)


@dataclass(frozen=True)
class Input:
    name: str
    marks: list[str]  # by which its files are known again
    schema: Any
    rows: Rows
    has_more: bool  # a limit or a sample left rows out
    sizes: NDArray[np.intp]  # of each example: the characters of its source, and of its summaries
    fingerprint: str
    metadata: list[Metadata]
    repeats: dict[str, NDArray[np.bool_]]
    notes: list[str]
    twins: NDArray[np.int64]

    def __iter__(self) -> Iterator[Example]:
        return self.examples(range(len(self.sizes)))

    def sample_texts(self) -> Iterator[str]:
        for example in islice(self, _SAMPLE):
            yield example.document or next(filter(None, example.summaries.values()), "")

    def examples(self, rows: range) -> Iterator[Example]:
        for example in map(self.rows.example, rows):
            for flag, table in self.repeats.items():
                for system in compress(self.rows.systems, table[example.row].tolist()):
                    example.flags[system].append(flag)
            twin = int(self.twins[example.row])
            yield example if twin == NO_TWIN else replace(example, twin=twin)


def read(given: Any, how: Reading) -> Input:
    if any(count is not None and count < 1 for count in (how.limit, how.sample)):
        raise SummLensError("--limit and --sample must be 1 or more.")
    if how.limit and how.sample:
        raise SummLensError("Give --limit for the first examples or --sample for random ones, not both.")
    how = replace(how, notes=[], heeded=set())
    origin = open_origin(given, how)
    how = replace(how, no_source=how.no_source or origin.table is None)
    try:
        rows, has_more = _choose_rows(origin, how)
    except OSError as error:
        raise SummLensError(
            f"A working copy of {origin.name} cannot be made: {error.strerror}. Free some space, or set TMPDIR."
        ) from error
    refuse_unheeded(origin.name, how)

    digest, repeats = hashlib.sha256(), Repeats(rows.systems)
    sizes = np.zeros((len(rows.groups), 2), np.intp)
    survey = Survey()
    for example in rows:
        survey.add(example)
        digest.update("".join(f"{record}\n" for record in example.records).encode())
        sizes[example.row] = len(example.document or ""), sum(len(text or "") for text in example.summaries.values())
        repeats.add(example)

    part = f"{len(sizes):,} random" if how.sample else f"the first {len(sizes):,}"
    notes = [f"Only {part} examples of the input were read."] * has_more + guesses(how) + how.notes
    for system in out_of_order(list(islice(rows, _SAMPLE)), rows.systems):
        notes.append(f"The summaries of {system} overlap their examples at chance level. Are they in another order?")
    files = dict.fromkeys(map(on_disk, [*origin.files, *how.side_files]))
    name, schema = unpacked(Path(origin.name)).stem, origin.table and origin.table.schema
    metadata, flags = survey.result(), repeats.flags(len(sizes))
    marks = [mark for path in files if os.access(path, os.R_OK) and path.is_file() for mark in marks_of(path)]
    twins = repeats.twins(len(sizes))
    fingerprint = digest.hexdigest()[:16]
    return Input(name, marks, schema, rows, has_more, sizes, fingerprint, metadata, flags, notes, twins)


def _choose_rows(origin: Origin, how: Reading) -> tuple[Rows, bool]:
    has_sides = bool(how.side_files)
    records = origin.table.records if origin.table else None
    records = iter(with_side_files(origin.name, records, how) if has_sides or records is None else records)
    spool, names, first = Spool(), dict[str, None](), list[dict[str, Any]]()

    def take(count: int | None, *, may_be_long: bool = True) -> Columns:
        for record in islice(records, count):
            names.update(dict.fromkeys(values := record.checked()))
            first.extend([values] * (len(first) < LABEL_SAMPLE))
            spool.add(record)
        if not names:
            raise SummLensError(f"{origin.name} holds no examples.")
        asked = how.by_names(how, list(names)) if how.by_names else how
        return choose_columns(origin.name, list(names), label_columns(first), asked, may_be_long=may_be_long)

    # Files side by side are checked to the end, whatever the limit.
    columns = take(max(how.limit + 1, LABEL_SAMPLE) if how.limit and not has_sides else None)
    groups: Sequence[int | list[int]] = range(len(spool))
    systems = list(columns.outputs)
    if columns.system:  # an example's other systems may be anywhere
        columns = take(None)
        groups, systems = group_long_form(spool, columns, columns.system or "")
        is_one_name = len(systems) == 1 and len(systems[0]) <= _NAME_LENGTH
        if not how.system_column and len(groups) == len(spool) and not is_one_name:  # a car's model, or a prompt
            columns = take(None, may_be_long=False)
            systems = list(columns.outputs)
    systems = [REFERENCE] * bool(columns.references) + systems
    if len(systems) > MAX_SYSTEMS:
        raise SummLensError(f"{origin.name} has {len(systems):,} systems, and the limit is {MAX_SYSTEMS:,}.")

    chosen = groups[: how.limit]
    if how.sample and how.sample < len(groups):
        chosen = [groups[i] for i in sorted(random.Random(how.seed).sample(range(len(groups)), how.sample))]
    return Rows(spool, chosen, columns, systems), len(chosen) < len(groups)
