"""Which records of long form make one example."""

import sys
from collections import Counter
from collections.abc import Iterable

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.columns import Columns
from summlens.pipeline.formats.reading.examples import ExampleMaker, system_of
from summlens.pipeline.formats.reading.fields import Fields, list_of
from summlens.pipeline.formats.reading.records import Record

Systems = tuple[str, ...]  # those of one record


def group_long_form(records: Iterable[Record], maker: ExampleMaker) -> tuple[list[list[int]], list[str]]:
    """The records of each example, and the systems."""
    columns = maker.columns
    lists_systems = bool(list_of(columns.system))
    systems, text_keys, id_keys = list[Systems](), list[int](), list[int]()
    latest: dict[str, tuple[int, int]] = {}  # by id
    for record in records:
        rows = maker.rows_of(record)
        systems.append(_systems(record, rows, columns))
        own_id, document = rows[0].get(columns.id or ""), rows[0].get(columns.document or "")
        if not lists_systems and (source := maker.source_of(rows[0], record.place)):  # each may have its own prompt
            document = source.text
        texts = [document, *(rows[0].get(name) for name in columns.references)]
        keys = hash(str(texts if any(texts) else own_id)), hash(str([own_id, *texts]))
        if own_id is not None:
            if not document:  # under merged cells, only an id's first row has the source
                keys = latest.get(str(own_id), keys)
            latest[str(own_id)] = keys
        text_keys.append(keys[0])
        id_keys.append(keys[1])

    # Where the rows of a source mostly differ in their ids, those name rows and not examples.
    by_text, by_id = _grouped(text_keys, systems), _grouped(id_keys, systems)
    differ_in_ids = [len({id_keys[i] for i in group}) > 1 for group in by_text if len(group) > 1]
    ids_name_rows = len(by_text) < len(by_id) and 2 * sum(differ_in_ids) > len(differ_in_ids)
    return by_text if ids_name_rows else by_id, list(dict.fromkeys(name for own in systems for name in own))


def _systems(record: Record, rows: list[Fields], columns: Columns) -> Systems:
    column = columns.system or ""
    found = [system_of(row, column) for row in rows]
    lists_none = len(rows) == 1 and list_of(column) and rows[0].get(columns.summary or "") is None
    if not all(found) and not lists_none:
        raise SummLensError(f"{record.place} has no system in {column}.")
    if REFERENCE in found and columns.references:
        raise SummLensError(
            f"{record.place} is of the system {REFERENCE}, but the references are in {columns.references[0]}."
        )
    return tuple(sys.intern(name) for name in found if name)


def _grouped(keys: list[int], systems: list[Systems]) -> list[list[int]]:
    """A system's second summary under one key starts another example."""
    groups: dict[tuple[int, int], list[int]] = {}
    earlier: Counter[tuple[int, str]] = Counter()
    for i, (key, own) in enumerate(zip(keys, systems, strict=True)):
        turn = max((earlier[key, system] for system in own), default=-1 - i)
        groups.setdefault((key, turn), []).append(i)
        for system in own:
            earlier[key, system] = turn + 1
    return list(groups.values())
