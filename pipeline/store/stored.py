"""A store's examples as they were read from its inputs."""

from collections.abc import Iterator
from typing import Any

from summlens.pipeline.basics.example import Example
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.formats.reading.examples import system_of
from summlens.pipeline.formats.reading.records import Record
from summlens.pipeline.store.reader import StoreReader

READING_FLAGS = ("unreadable", "truncated", NOT_IN_INPUT)  # those that an input gives one summary
_SAMPLED_INPUTS, _SAMPLED_SHARDS, _RECORDS_A_SHARD = 4, 5, 40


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


def sample_records(store: StoreReader, source_column: str) -> Iterator[list[str]]:
    """From all over each of the largest inputs that have this column."""
    manifest = store.manifest
    inputs = [own for own in manifest.inputs if own.examples and own.columns.get("document") == source_column]
    for own in sorted(inputs, key=lambda own: -own.examples)[:_SAMPLED_INPUTS]:
        rows, records = range(own.first_row, own.first_row + own.examples), []
        for shard in _spread(range(manifest.shard_of(rows[0]), manifest.shard_of(rows[-1]) + 1), _SAMPLED_SHARDS):
            held, its = store.read("examples", shard, columns=["records"])["records"], manifest.rows_of(shard)
            shared = range(max(rows.start, its.start), min(rows.stop, its.stop))
            records += [held[row - its.start][0].as_py() for row in _spread(shared, _RECORDS_A_SHARD)]
        yield records


def _spread(numbers: range, about: int) -> range:
    return numbers[:: max(1, len(numbers) // about)]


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
