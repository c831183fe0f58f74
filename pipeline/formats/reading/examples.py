"""From records to examples: one record each in wide form, and one for each system in long form."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.formats.reading.cells import AbridgedError, parts_of
from summlens.pipeline.formats.reading.columns import Columns
from summlens.pipeline.formats.reading.records import Record, clean

MAX_SOURCE, MAX_SUMMARY, MAX_SYSTEMS = 4_000_000, 200_000, 1000  # characters; a source's vectors must fit in memory


def group_long_form(records: Iterable[Record], columns: Columns, column: str) -> tuple[list[list[int]], list[str]]:
    """The records of each example, and the systems. A system's second summary of a source starts another example."""
    systems, sources, named = list[str](), list[int](), list[int]()
    latest: dict[str, tuple[int, int]] = {}
    for record in records:
        values = record.values()
        if not (system := system_of(values, column)):
            raise SummLensError(f"{record.place} has no system in {column}.")
        if system == REFERENCE and columns.references:
            raise SummLensError(
                f"{record.place} is of the system {REFERENCE}, but the references are in {columns.references[0]}."
            )
        own_id, document = values.get(columns.id or ""), values.get(columns.document or "")
        texts = [document, *(values.get(name) for name in columns.references)]
        keys = hash(str(texts if any(texts) else own_id)), hash(str([own_id, *texts]))
        if own_id is not None:  # under merged cells, only an id's first row has the source
            keys = latest[str(own_id)] = keys if document else latest.get(str(own_id), keys)
        systems.append(sys.intern(system))
        sources.append(keys[0])
        named.append(keys[1])

    # Where the rows of a source mostly differ in their ids, those name rows and not examples.
    by_source = _grouped(sources, systems)
    mixed = [len({named[i] for i in group}) > 1 for group in by_source if len(group) > 1]
    by_id = _grouped(named, systems)
    are_of_rows = len(by_source) < len(by_id) and 2 * sum(mixed) > len(mixed)
    return by_source if are_of_rows else by_id, list(dict.fromkeys(systems))


def _grouped(keys: list[int], systems: list[str]) -> list[list[int]]:
    groups: dict[tuple[int, int], list[int]] = {}
    turns: Counter[tuple[int, str]] = Counter()
    for i, (key, system) in enumerate(zip(keys, systems, strict=True)):
        groups.setdefault((key, turns[key, system]), []).append(i)
        turns[key, system] += 1
    return list(groups.values())


def make_example(
    row: int, records: Sequence[Record], numbers: Sequence[int], columns: Columns, systems: list[str]
) -> Example:
    rows = [record.values() for record in records]
    unreadable: set[str] = set()

    def texts(values: dict[str, Any], column: str | None, limit: int, spoils: Sequence[str]) -> list[str]:
        try:
            parts = parts_of(values.get(column or ""))
        except AbridgedError:
            raise SummLensError(
                f"{records[0].place} has a list in {column} whose middle was cut to ... when it was saved.\n"
                "Save the table as Parquet or JSONL."
            ) from None
        if not all(isinstance(part, str) for part in parts):
            unreadable.update(spoils)
            return []
        if (size := sum(map(len, parts))) > limit:
            raise SummLensError(f"{records[0].place} has {size:,} characters in {column}, and the limit is {limit:,}.")
        return [clean(part) for part in parts]

    if columns.system:
        [column] = columns.outputs.values()
        cells = {system_of(values, columns.system): (values, column) for values in rows}
    else:
        cells = {system: (rows[0], column) for system, column in columns.outputs.items()}
    outputs = {system: texts(values, column, MAX_SUMMARY, [system]) for system, (values, column) in cells.items()}
    references = [text for column in columns.references for text in texts(rows[0], column, MAX_SUMMARY, [REFERENCE])]
    references += outputs.get(REFERENCE, [])
    outputs[REFERENCE] = list(filter(str.strip, references))[:1] or references[:1]
    summaries = {system: joined(outputs.get(system, [])) for system in systems}
    document = joined(texts(rows[0], columns.document, MAX_SOURCE, systems))

    # In long form, a column that differs between an example's systems says nothing of the example.
    described = [values for values in rows if any(values.get(name) is not None for name in columns.metadata)]
    own = {name: {_cell(values.get(name)) for values in described} for name in columns.metadata}
    metadata = {name: values.pop() if len(values) == 1 else None for name, values in own.items()}
    name = (_cell(rows[0].get(columns.id or "")) or "").strip() or str(numbers[0])
    flags = {system: ["unreadable"] * (system in unreadable) for system in systems}
    given = [record.text for record in records]
    by_system = {
        system: {name: _cell(values.get(name)) for name in columns.metadata}
        for system, (values, _) in cells.items()
        if columns.system
    }
    return Example(row, name, document, summaries, references, metadata, given, list(numbers), flags, by_system)


def system_of(values: dict[str, Any], column: str) -> str:
    return (_cell(values.get(column)) or "").strip()


def joined(sentences: list[str]) -> str | None:
    return "\n".join(sentences) if sentences else None


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return clean(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
