"""Keeps `score` from replacing a store that has grown by one of its inputs."""

from collections.abc import Hashable, Iterator
from contextlib import suppress

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import DamagedError
from summlens.pipeline.store.stored import stored_examples


def refuse_losses(store: StoreReader, given: Input) -> None:
    """What was added may be in no file any more. An input that has all of it, even with other texts, is welcome."""
    if len(store.manifest.inputs) > 1 and (lost := next(_lost(store, given), None)):
        raise SummLensError(
            f"The store {store.folder} has been added to, and {given.name} lacks {lost}. Nothing was changed.\n"
            "To score all that the store holds again, give --rescore without an input.\n"
            f"To put more into it, use `summlens add`. To score {given.name} alone, give -o a new folder."
        )


def _lost(store: StoreReader, given: Input) -> Iterator[str]:
    manifest = store.manifest
    yield from (f"its system {system}" for system in manifest.systems if system not in given.rows.systems)
    has_ids = "id" in given.rows.columns.roles
    offered = {
        hash((name, system))
        for example in given.rows
        for name in _names(example, has_id=has_ids)
        for system in _writers(example)
    }
    for shard in range(len(manifest.shards)):
        with suppress(DamagedError):  # those rows are lost already
            for example in stored_examples(store, shard):
                names = _names(example, has_id=manifest.has_id(example.row))
                for system in _writers(example):
                    if offered.isdisjoint(hash((name, system)) for name in names):
                        yield f"the summary by {system} of its example {example.id[:80]!r}"
    columns = {own.name for own in given.metadata}
    yield from (f"its column {own.name}" for own in manifest.metadata if own.name not in columns)


def _names(example: Example, *, has_id: bool) -> list[Hashable]:
    """Its source, and its id along with each summary: an id alone will not do, as datasets may share ids."""
    source = " ".join((example.document or " ".join(example.references)).split())
    return [source, *((example.id, text) for text in example.summaries.values() if text and has_id)]


def _writers(example: Example) -> list[str]:
    return [system for system, text in example.summaries.items() if text]
