"""From records to examples: one record each in wide form, and one for each system in long form."""

import ast
import json
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import REFERENCE, Example
from summlens.pipeline.reading.columns import Columns
from summlens.pipeline.reading.records import Record, clean

MAX_SOURCE, MAX_SUMMARY, MAX_SYSTEMS = 10_000_000, 200_000, 1000  # characters; a million words are some six million


def group_long_form(records: Iterable[Record], columns: Columns, column: str) -> tuple[list[list[int]], list[str]]:
    """The records of each example, and the systems. A system's second summary of a source starts another example."""
    groups: dict[tuple[int, int], list[int]] = {}
    turns: Counter[tuple[int, str]] = Counter()
    latest: dict[str, int] = {}
    for i, record in enumerate(records):
        values = record.values()
        if not (system := system_of(values, column)):
            raise SummLensError(f"{record.place} has no system in {column}.")
        if system == REFERENCE and columns.references:
            raise SummLensError(
                f"{record.place} is of the system {REFERENCE}, but the references are in {columns.references[0]}."
            )
        source = hash(
            tuple(str(values.get(name or "")) for name in (columns.id, columns.document, *columns.references))
        )
        if (
            own_id := values.get(columns.id or "")
        ) is not None:  # under merged cells, only an id's first row has the source
            source = latest[str(own_id)] = (
                source if values.get(columns.document or "") else latest.get(str(own_id), source)
            )
        groups.setdefault((source, turns[source, system]), []).append(i)
        turns[source, system] += 1
    return list(groups.values()), list(dict.fromkeys(system for _, system in turns))


def make_example(
    row: int, records: Sequence[Record], numbers: Sequence[int], columns: Columns, systems: list[str]
) -> Example:
    rows = [record.values() for record in records]
    unreadable: set[str] = set()

    def texts(values: dict[str, Any], column: str | None, limit: int, spoils: Sequence[str]) -> list[str]:
        value = _as_list(values.get(column or ""))
        parts = [part for part in (value if isinstance(value, list) else [value]) if part is not None]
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
    summaries = {system: _joined(outputs.get(system, [])) for system in systems}
    document = _joined(texts(rows[0], columns.document, MAX_SOURCE, systems))

    # In long form, a column that differs between an example's systems says nothing of the example.
    described = [values for values in rows if any(values.get(name) is not None for name in columns.metadata)]
    own = {name: {_cell(values.get(name)) for values in described} for name in columns.metadata}
    metadata = {name: values.pop() if len(values) == 1 else None for name, values in own.items()}
    name = (_cell(rows[0].get(columns.id or "")) or "").strip() or str(numbers[0])
    flags = {system: ["unreadable"] * (system in unreadable) for system in systems}
    return Example(
        row, name, document, summaries, references, metadata, [r.text for r in records], list(numbers), flags
    )


def system_of(values: dict[str, Any], column: str) -> str:
    return (_cell(values.get(column)) or "").strip()


def _as_list(value: Any) -> Any:
    """A table's cell holds a list of texts as JSON, or from pandas as Python writes it."""
    if isinstance(value, str) and value.startswith(('["', "['")) and value.endswith(('"]', "']")):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError), warnings.catch_warnings(action="ignore"):
            if isinstance(parts := ast.literal_eval(value), list) and all(isinstance(part, str) for part in parts):
                return parts
    return value


def _joined(sentences: list[str]) -> str | None:
    return "\n".join(sentences) if sentences else None


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return clean(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
