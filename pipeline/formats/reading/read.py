"""The one reader. It checks the whole input first, so that a fault on its last line is named before the long work."""

import hashlib
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
from summlens.pipeline.formats.reading.columns import LABEL_SAMPLE, Columns, grows_by_rows
from summlens.pipeline.formats.reading.decoding import guesses, unpacked
from summlens.pipeline.formats.reading.examples import MAX_SYSTEMS, ExampleMaker
from summlens.pipeline.formats.reading.folders import files_under
from summlens.pipeline.formats.reading.hints import columns_or_advice, unscored_notes
from summlens.pipeline.formats.reading.instructions import Reading, refuse_unheeded
from summlens.pipeline.formats.reading.long_form import group_long_form
from summlens.pipeline.formats.reading.origins import Origin, open_origin
from summlens.pipeline.formats.reading.piped import saved_if_piped
from summlens.pipeline.formats.reading.records import Record, Spool, file_of
from summlens.pipeline.formats.reading.repeats import Repeats
from summlens.pipeline.formats.reading.sample import Sample
from summlens.pipeline.formats.reading.survey import Survey, out_of_order
from summlens.pipeline.formats.reading.twins import NO_TWIN

FILE = "file"  # the facet that tells several files apart
_SAMPLE = 200
_NAME_LENGTH = 60


@dataclass(frozen=True)
class Rows:
    """The chosen examples, as often as they are wanted."""

    spool: Spool
    groups: Sequence[int | list[int]]  # the records of each example
    maker: ExampleMaker
    systems: list[str]
    file_names: dict[str, str] = field(default_factory=dict)  # by path

    @property
    def columns(self) -> Columns:
        return self.maker.columns

    def __iter__(self) -> Iterator[Example]:
        return map(self.example, range(len(self.groups)))

    def example(self, row: int) -> Example:
        numbers = [group] if isinstance(group := self.groups[row], int) else group
        records = [self.spool[i] for i in numbers]
        example = self.maker.example(row, records, numbers, self.systems)
        if self.file_names:
            names = {self.file_names.get(file_of(record.place)) for record in records}
            example.metadata.setdefault(FILE, names.pop() if len(names) == 1 else None)
        return example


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
    repeat_hashes: dict[str, NDArray[Any]]  # from which the flags go on when examples are added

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


def is_no_input(given: Any) -> bool:
    return given is None or (isinstance(given, list | tuple) and not given)


def read(given: Any, how: Reading) -> Input:
    if any(count is not None and count < 1 for count in (how.limit, how.sample)):
        raise SummLensError("--limit and --sample must be 1 or more.")
    if how.limit and how.sample:
        raise SummLensError("Give --limit for the first examples or --sample for random ones, not both.")
    with saved_if_piped(given, replace(how, notes=[], heeded=set())) as (given, how):
        origin = open_origin(given, how)
        how = replace(how, no_source=how.no_source or origin.table is None)
        try:
            rows = _all_rows(origin, how)
        except OSError as error:
            raise SummLensError(
                f"A working copy of {origin.name} cannot be made: {error.strerror}. Free some space, or set TMPDIR."
            ) from error
        refuse_unheeded(origin.name, how)
        chosen = rows.groups[: how.limit]
        if how.sample and how.sample < len(chosen):
            chosen = [chosen[i] for i in sorted(random.Random(how.seed).sample(range(len(chosen)), how.sample))]
        return _checked(origin, replace(rows, groups=chosen), how, has_more=len(chosen) < len(rows.groups))


def records_of(origin: Origin, how: Reading) -> Iterator[Record]:
    records = origin.table.records if origin.table else None
    return iter(with_side_files(origin.name, records, how) if how.side_files or records is None else records)


def take(records: Iterator[Record], count: int | None, spool: Spool, sample: Sample) -> None:
    for record in islice(records, count):
        sample.add(record.checked())
        spool.add(record)
    if not sample.top:
        raise SummLensError(f"{sample.name} holds no examples.")


def _all_rows(origin: Origin, how: Reading) -> Rows:
    """With a limit, only as many as are needed."""
    records, spool, sample = records_of(origin, how), Spool(), Sample(origin.name)
    reads_all = not how.limit or bool(how.side_files)  # files side by side are checked to the end
    take(records, None if reads_all else max((how.limit or 0) + 1, LABEL_SAMPLE), spool, sample)
    if how.by_names:
        how = how.by_names(how, sample.names + sample.item_names)
    if not reads_all and columns_or_advice(sample, how).system:  # an example's other systems may be anywhere
        take(records, None, spool, sample)
    rows = arranged(spool, sample, how)
    how.notes.extend(unscored_notes(sample, rows.columns, how) if how.needs_summaries else ())
    return replace(rows, file_names=origin.file_names)


def arranged(spool: Spool, sample: Sample, how: Reading) -> Rows:
    """The records as examples."""
    maker = ExampleMaker(columns_or_advice(sample, how), sample, spool, how.earlier)
    groups: Sequence[int | list[int]] = range(len(spool))
    systems: list[str] = []
    if maker.columns.system:
        if how.summary_files and grows_by_rows(maker.columns.roles):
            raise SummLensError(
                f"{sample.name} has a row for each system in {maker.columns.system}, "
                "so --summary-file cannot be added to it."
            )
        groups, systems = group_long_form(spool, maker)
        is_one_name = len(systems) == 1 and len(systems[0]) <= _NAME_LENGTH
        if not how.system_column and len(groups) == len(spool) and not is_one_name:  # a car's model, or a prompt
            maker = ExampleMaker(columns_or_advice(sample, how, may_be_long=False), sample, spool, how.earlier)
            systems = systems if maker.columns.system else []
    if twice := set(systems) & set(maker.columns.outputs):
        raise SummLensError(
            f"{sample.name} has the system {min(twice)} both in a column and in {maker.columns.system}."
        )
    systems = [*([REFERENCE] if maker.columns.references else []), *systems, *maker.columns.outputs]
    if len(systems) > MAX_SYSTEMS:
        raise SummLensError(f"{sample.name} has {len(systems):,} systems, and the limit is {MAX_SYSTEMS:,}.")
    return Rows(spool, groups, maker, systems)


def _checked(origin: Origin, rows: Rows, how: Reading, *, has_more: bool) -> Input:
    """Goes through every example once."""
    digest, repeats, survey = hashlib.sha256(), Repeats(rows.systems), Survey()
    sizes = np.zeros((len(rows.groups), 2), np.intp)
    for example in rows:
        digest.update("".join(f"{record}\n" for record in example.records).encode())
        sizes[example.row] = example.size
        repeats.add(example)
        survey.add(example)

    notes = guesses(how) + how.notes
    if has_more:
        part = f"{len(sizes):,} random" if how.sample else f"the first {len(sizes):,}"
        notes.insert(0, f"Only {part} examples of the input were read.")
    for system in out_of_order(list(islice(rows, _SAMPLE)), rows.systems):
        notes.append(f"The summaries of {system} overlap their examples at chance level. Are they in another order?")
    beside = [file for path in how.side_files for file in (files_under(path) if path.is_dir() else [path])]
    files = dict.fromkeys(map(on_disk, [*origin.files, *beside]))
    return Input(
        name=unpacked(Path(origin.name)).stem,
        marks=[mark for path in files if os.access(path, os.R_OK) and path.is_file() for mark in marks_of(path)],
        schema=origin.table and origin.table.schema,
        rows=rows,
        has_more=has_more,
        sizes=sizes,
        fingerprint=digest.hexdigest()[:16],
        metadata=survey.result(),
        repeats=repeats.flags(len(sizes)),
        notes=notes,
        twins=repeats.twins(len(sizes)),
        repeat_hashes=repeats.state(),
    )
