"""A store's examples as they were read from its inputs."""

from typing import Any

from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.examples import system_of
from summlens.pipeline.formats.reading.records import Record
from summlens.pipeline.store.reader import StoreReader

READING_FLAGS = ("unreadable", "truncated")  # those that an input gives one summary, whatever the other rows hold


def stored_examples(store: StoreReader, shard: int) -> list[Example]:
    """Without the flags that span rows."""
    systems = store.manifest.systems
    scores = store.read("scores", shard, columns=["summary", "flags", "fault"]).to_pydict()
    rows = zip(*scores.values(), strict=True)
    examples = []
    for fields in store.read("examples", shard).to_pylist(maps_as_pydicts="strict"):
        summaries, flags = {}, {}
        for system in systems:
            summaries[system], own, fault = next(rows)
            flags[system] = [] if fault else [flag for flag in own if flag in READING_FLAGS]
        if fields["summary_metadata"] is None:
            fields["summary_metadata"] = _cells_by_system(fields, store.manifest.columns.get("system"))
        known = {name: value for name, value in fields.items() if value is not None or name == "document"}
        examples.append(Example(**known, summaries=summaries, flags=flags))
    return examples


def _cells_by_system(fields: dict[str, Any], system_column: str | None) -> dict[str, dict[str, str | None]]:
    """Format 1 has them only in the records."""
    if not system_column:
        return {}
    rows = [Record("", text).values() for text in fields["records"]]
    return {
        system_of(row, system_column): {
            name: row[name] if isinstance(row.get(name), str) else shared for name, shared in fields["metadata"].items()
        }
        for row in rows
    }
