"""A store's examples together with an added input's, as one run over everything would have read them."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.formats.reading.columns import PREFIX
from summlens.pipeline.formats.reading.examples import MAX_SYSTEMS
from summlens.pipeline.formats.reading.repeats import Repeats
from summlens.pipeline.formats.reading.survey import Survey, out_of_order
from summlens.pipeline.formats.reading.twins import NO_TWIN
from summlens.pipeline.running.addition import Addition
from summlens.pipeline.running.corpus import Contents, encoded, split
from summlens.pipeline.running.joining import Side, joined, source_flags
from summlens.pipeline.store.described import InputInfo
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.repeat_hashes import load_hashes
from summlens.pipeline.store.shards import faults_in, has_every_column
from summlens.pipeline.store.stored import stored_examples

_SAMPLE = 200


class Growth:
    """The store's rows keep their places, and new ones follow. Without an addition, it is the store as it stands."""

    def __init__(
        self, store: StoreReader, addition: Addition | None, shard_work: int, *, is_scored_alike: bool
    ) -> None:
        self._store, self._addition, old = store, addition, store.manifest
        self._joins, self._new = (addition.matches.joined, addition.matches.new) if addition else ({}, [])
        self._stored = lru_cache(1)(lambda shard: stored_examples(store, shard))
        self._first_number = 1 + max(
            pc.max(pc.list_flatten(store.read("examples", shard, columns=["record_numbers"])[0])).as_py()
            for shard in range(len(old.shards))
        )
        brought = addition.systems if addition and (self._joins or self._new) else []
        self._systems = _in_order(old.systems, brought)
        self._per_summary = {own.name for own in old.metadata if own.per_summary}
        changed, of_joined = set[int](), Survey()
        for row in sorted(self._joins):
            if (example := self._joined(row)) is not self._held(row):
                changed.add(old.shard_of(row))
                of_joined.add(example)
        self._per_summary |= {own.name for own in of_joined.result() if own.per_summary}
        # A system that joins some examples of an input is expected for all of them.
        self._expected = {old.input_of(row).name: brought for row in self._joins}
        for own in old.inputs:
            if any(_is_absent(self._held(own.first_row), system) for system in self._expected.get(own.name, ())):
                changed.update(range(old.shard_of(own.first_row), old.shard_of(own.first_row + own.examples - 1) + 1))
        self.is_news = bool(changed or self._new)
        stays = addition and is_scored_alike and self._systems == old.systems
        self._unchanged = {n for n in range(len(old.shards)) if stays and n not in changed and self._is_whole(n)}

        total, survey = old.examples + len(self._new), Survey()
        known = load_hashes(store.folder, old) if len(self._unchanged) == len(old.shards) else None
        repeats, first = Repeats(self._systems, known), old.examples if known else 0
        if known:
            self._survey_held(survey)
        sizes = np.zeros((total, 2), np.intp)
        for example in map(self._example, range(first, total)):
            survey.add(example)
            repeats.add(example)
            sizes[example.row] = example.size
        self._flags, self._twins, self.hashes = repeats.flags(total), repeats.twins(total), repeats.state()

        shards = old.shards if is_scored_alike else split(sizes[: old.examples], shard_work)
        if self._new:
            shards = [*shards, *(old.examples + row for row in split(sizes[old.examples :], shard_work))]
        metadata = [replace(own, per_summary=True) if own.name in self._per_summary else own for own in survey.result()]
        held = Contents(**{name: getattr(old, name) for name in Contents.__annotations__})
        self.contents = replace(held, metadata=metadata, systems=self._systems, examples=total, shards=shards)
        if addition:
            self.contents = self._with_input(self.contents, addition)

    def examples(self, rows: range) -> Iterator[Example]:
        for example in map(self._example, rows):
            flags = {
                system: [
                    *example.flags[system],
                    *(flag for flag, own in self._flags.items() if own[example.row, place]),
                ]
                for place, system in enumerate(self._systems)
            }
            twin = int(self._twins[example.row])
            yield replace(example, flags=flags, twin=None if twin == NO_TWIN else twin)

    def unchanged(self, shard: int) -> dict[str, NDArray[np.bool_]] | None:
        if shard not in self._unchanged:
            return None
        rows = self._store.manifest.rows_of(shard)
        return {flag: table[rows.start : rows.stop].ravel() for flag, table in self._flags.items()}

    def _is_whole(self, shard: int) -> bool:
        store = self._store
        faults = faults_in(store.read("scores", shard, columns=["row", "fault"]))
        return not faults and has_every_column(store.folder, store.manifest, shard)

    def _example(self, row: int) -> Example:
        """With a place for every system."""
        old = self._store.manifest
        example = self._joined(row) if row < old.examples else self._brought(row)
        expected = self._expected.get(old.input_of(row).name, ()) if row < old.examples else ()
        of_source, flags = source_flags(example, old.columns), {}
        for system in self._systems:
            flags[system] = [flag for flag in example.flags.get(system, of_source) if flag != NOT_IN_INPUT]
            if _is_absent(example, system) and system not in expected:
                flags[system].append(NOT_IN_INPUT)
        return replace(example, summaries={own: example.summaries.get(own) for own in self._systems}, flags=flags)

    def _held(self, row: int) -> Example:
        shard = self._store.manifest.shard_of(row)
        return self._stored(shard)[row - self._store.manifest.shards[shard]]

    def _joined(self, row: int) -> Example:
        if row not in self._joins:
            return self._held(row)
        origin = self._store.manifest.input_of(row)
        return joined(
            Side(self._held(row), origin.name, origin.columns), self._given(self._joins[row]), self._per_summary
        )

    def _brought(self, row: int) -> Example:
        given = self._given(self._new[row - self._store.manifest.examples])
        name = given.example.id if "id" in given.roles else str(given.example.record_numbers[0])
        return replace(given.example, row=row, id=name)

    def _given(self, row: int) -> Side:
        assert self._addition
        example = self._addition.example(row)
        numbers = [self._first_number + number for number in example.record_numbers]
        return Side(replace(example, record_numbers=numbers), self._addition.name, self._addition.roles)

    def _survey_held(self, survey: Survey) -> None:
        """Each distinct cell once, without making examples of the store's rows."""
        names = [own.name for own in self._store.manifest.metadata]
        for shard in range(len(self._store.manifest.shards)) if names else ():
            columns = [cells.unique().to_pylist() for cells in self._store.own_cells(shard, names).values()]
            for cells in zip_longest(*columns):
                survey.add(Example(0, "", None, {}, [], dict(zip(names, cells, strict=True))))

    def _with_input(self, held: Contents, addition: Addition) -> Contents:
        given, old = addition.given, self._store.manifest
        names = (addition.name if n == 1 else f"{addition.name} ({n})" for n in count(1))
        name = next(name for name in names if all(own.name != name for own in held.inputs))
        schema = given.schema if addition.has_own_columns else None
        inputs = [
            *held.inputs,
            InputInfo(name, given.fingerprint, addition.roles, encoded(schema), old.examples, len(self._new)),
        ]
        notes = [f"{name}: {note}" for note in given.notes] + addition.matches.notes
        if "document" not in addition.roles:
            sample = list(map(self._example, islice(sorted(self._joins), _SAMPLE)))
            notes += [
                f"The summaries of {system} overlap their examples at chance level. Are they in another order?"
                for system in out_of_order(sample, addition.systems)
            ]
        first, *others = [own.name for own in inputs if own.examples]
        brings_rows = addition.roles if self._new else {r: n for r, n in addition.roles.items() if r.startswith(PREFIX)}
        return replace(
            held,
            name=f"{first} and {others[0] if len(others) == 1 else f'{len(others)} more'}" if others else first,
            inputs=inputs,
            input=hashlib.sha256(repr((held.input, given.fingerprint, addition.roles)).encode()).hexdigest()[:16],
            input_files=list(dict.fromkeys(held.input_files + given.marks)),
            input_schema=self._common_types(schema) if self._new else held.input_schema,
            has_more=held.has_more or (given.has_more and bool(self._new)),
            columns=held.columns | {role: own for role, own in brings_rows.items() if role not in held.columns},
            notes=list(dict.fromkeys(held.notes + notes)),
        )

    def _common_types(self, schema: Any) -> str | None:
        """The types that hold for every row: a column in which the inputs differ is left to its values."""
        assert self._addition
        old = self._store.manifest
        held = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(old.input_schema))) if old.input_schema else []
        ours = dict.fromkeys([*old.columns.values(), *(own.name for own in old.metadata)]) | {
            f.name: f.type for f in held
        }
        theirs = dict.fromkeys(self._addition.given.rows.columns.names) | {f.name: f.type for f in schema or ()}
        agreed = {
            name: kind
            for name, kind in (ours | theirs).items()
            if kind is not None and ours.get(name, kind) == theirs.get(name, kind)
        }
        return encoded(pa.schema(agreed))


def _is_absent(example: Example, system: str) -> bool:
    return system not in example.summaries or NOT_IN_INPUT in example.flags.get(system, ())


def _in_order(held: list[str], brought: list[str]) -> list[str]:
    systems = list(dict.fromkeys([*held, *brought]))
    if len(systems) > MAX_SYSTEMS:
        raise SummLensError(f"The store would have {len(systems):,} systems, and the limit is {MAX_SYSTEMS:,}.")
    return systems if REFERENCE in held else sorted(systems, key=lambda system: system != REFERENCE)
