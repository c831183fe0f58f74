"""What a run scores: one input, or a store's own examples with what is added to them."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.example import Example, Metadata
from summlens.pipeline.formats.reading.read import Input
from summlens.pipeline.store.described import InputInfo
from summlens.pipeline.text.text import Ints

_SUMMARY_WORK = 8  # a summary's character costs this many of a source's, since each claim is checked
_RAMP = 5  # the first shards are halved up to this many times, so that the first results come soon


@dataclass(frozen=True)
class Contents:
    """The fields of a manifest that say what was read."""

    name: str
    inputs: list[InputInfo]
    input: str
    input_files: list[str]
    input_schema: str | None
    has_more: bool
    columns: dict[str, str]
    metadata: list[Metadata]
    systems: list[str]
    examples: int
    shards: list[int]
    notes: list[str]


class Corpus(Protocol):
    contents: Contents
    hashes: dict[str, NDArray[Any]]  # behind the flags that span rows

    def examples(self, rows: range) -> Iterator[Example]:
        """With all their flags."""

    def unchanged(self, shard: int) -> Mapping[str, NDArray[np.bool_]] | None:
        """If the store's shard of this number can stay but for the flags that span rows, those."""


class OneInput:
    def __init__(self, given: Input, shard_work: int, notes: list[str]) -> None:
        self.examples, self.hashes = given.examples, given.repeat_hashes
        roles, schema, count = given.rows.columns.roles, encoded(given.schema), len(given.sizes)
        self.contents = Contents(
            name=given.name,
            inputs=[InputInfo(given.name, given.fingerprint, roles, schema, 0, count)],
            input=given.fingerprint,
            input_files=given.marks,
            input_schema=schema,
            has_more=given.has_more,
            columns=roles,
            metadata=given.metadata,
            systems=given.rows.systems,
            examples=count,
            shards=split(given.sizes, shard_work, _RAMP),
            notes=given.notes + notes,
        )

    def unchanged(self, shard: int) -> None:
        return None


def encoded(schema: Any) -> str | None:
    return base64.b64encode(schema.remove_metadata().serialize()).decode() if schema else None


def work_of(examples: int, source_characters: Any, summary_characters: Any) -> Any:
    """In characters of a source. It takes arrays too."""
    return 500 * examples + source_characters + _SUMMARY_WORK * summary_characters


def split(sizes: Ints, budget: int, ramp: int = 0) -> list[int]:
    """Where each part starts, when examples are divided in order into parts of about equal work."""
    firsts, work = [0], 0
    for i, own in enumerate(work_of(1, *sizes.T).tolist()):
        if work >= budget >> max(0, ramp + 1 - len(firsts)):
            firsts.append(i)
            work = 0
        work += own
    return firsts
