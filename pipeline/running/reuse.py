"""What a store's earlier rows give to the ones that replace them: their scores, and the user's own metrics."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from summlens.pipeline.basics.example import REFERENCE, Example
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.formats.reading.repeats import CROSS_ROW
from summlens.pipeline.scoring.rows import EXAMPLES, SCORES, Tables
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.store.shards import DamagedError, has_every_column, with_columns
from summlens.pipeline.store.stored import READING_FLAGS, stored_examples

_MOVE_NO_SCORE = {"row", "id", "metadata", "summary_metadata", "records", "record_numbers"}
_SCORED = [name for name in EXAMPLES.names if name not in _MOVE_NO_SCORE]
_NOWHERE = -1

Hashes = NDArray[np.uint64]
Keys = NDArray[np.intp]  # of summaries in the earlier store: row * systems + the system's place


class Earlier:
    """Rows are known by their texts, so ids and order may have changed. What is damaged is passed over."""

    def __init__(self, store: StoreReader, shards: Iterable[int], *, is_scored_alike: bool) -> None:
        self._store, self._shards, self._is_scored_alike = store, list(shards), is_scored_alike
        self._metrics = [metric.name for metric in store.manifest.added_metrics]

    def scores_for(self, examples: Sequence[Example]) -> tuple[list[Tables], list[Example]]:
        """The rows that can be kept, and the examples with only the summaries that must still be scored."""
        if not self._is_scored_alike:
            return [], list(examples)
        pairs = [(example, system) for example in examples for system in example.summaries]
        kept, is_kept = [], np.zeros(len(pairs), bool)
        for shard, places, rows in self._by_shard(self._lookups[0].find(_of_all_scored(examples))):
            with suppress(DamagedError):
                scores = self._store.read("scores", shard, columns=SCORES.names).take(rows)
                alignments = self._store.read("alignments", shard).take(rows)
                kept.append(_moved(scores, alignments, [pairs[place] for place in places]))
                is_kept[places] = True
        left = [
            replace(
                example,
                summaries={s: text for (s, text), has in zip(example.summaries.items(), own, strict=True) if not has},
            )
            for example, own in zip(examples, is_kept.reshape(len(examples), -1).tolist(), strict=True)
            if not all(own)
        ]
        return kept, left

    def metrics_for(self, examples: Sequence[Example]) -> dict[str, Any]:
        """Each added metric's column, with null for a source and summary that it has not seen."""
        if not self._metrics:
            return {}
        keys = self._lookups[1].find(_of_texts(examples, with_names=True))
        keys = np.where(keys == _NOWHERE, self._lookups[2].find(_of_texts(examples, with_names=False)), keys)
        columns = {name: np.full(len(keys), np.nan) for name in self._metrics}
        for shard, places, rows in self._by_shard(keys):
            values = self._store.read("scores", shard, columns=self._metrics).take(rows)
            for name, column in columns.items():
                column[places] = values[name].to_numpy()
        return {name: pa.array(column, from_pandas=True) for name, column in columns.items()}

    @cached_property
    def _lookups(self) -> tuple[_Lookup, _Lookup, _Lookup]:
        """By all that moves a score; by id, system and texts; by texts alone."""
        manifest, scored, named, texts = self._store.manifest, _Lookup(), _Lookup(), _Lookup()
        for shard in self._shards:
            with suppress(DamagedError):
                examples = stored_examples(self._store, shard)
                size = len(manifest.systems)
                keys = manifest.shards[shard] * size + np.arange(len(examples) * size)
                if self._is_scored_alike and has_every_column(self._store.folder, manifest, shard):
                    faults = self._store.read("scores", shard, columns=["fault"])["fault"]
                    is_sound = faults.is_null().to_numpy()
                    scored.add(_of_all_scored(examples)[is_sound], keys[is_sound])
                if self._metrics:
                    named.add(_of_texts(examples, with_names=True), keys)
                    texts.add(_of_texts(examples, with_names=False), keys)
        return scored, named, texts

    def _by_shard(self, keys: Keys) -> Iterable[tuple[int, Keys, Keys]]:
        """For each shard with some of `keys`: their places among them, and in it."""
        firsts = np.array(self._store.manifest.shards) * len(self._store.manifest.systems)
        shards = firsts.searchsorted(keys, side="right") - 1
        for shard in np.unique(shards[keys != _NOWHERE]).tolist():
            places = np.flatnonzero(shards == shard)
            yield shard, places, keys[places] - firsts[shard]


class _Lookup:
    """From hashes to keys, in 16 bytes for each. All adding comes before any finding."""

    def __init__(self) -> None:
        self._parts: list[tuple[Hashes, Keys]] = [(np.array([2**64 - 1], np.uint64), np.array([_NOWHERE]))]

    def add(self, hashes: Hashes, keys: Keys) -> None:
        self._parts.append((hashes, keys))

    def find(self, wanted: Hashes) -> Keys:
        if len(self._parts) > 1:
            hashes, keys = map(np.concatenate, zip(*self._parts, strict=True))
            order = np.argsort(hashes, kind="stable")
            self._parts = [(hashes[order], keys[order])]
        [(hashes, keys)] = self._parts
        places = hashes.searchsorted(wanted)
        return np.where(hashes[places] == wanted, keys[places], _NOWHERE)


def _hash(*parts: object) -> int:
    return xxh3_64_intdigest(json.dumps(parts, sort_keys=True).encode())


def _of_all_scored(examples: Sequence[Example]) -> Hashes:
    hashes = []
    for example in examples:
        shared = _hash(*(getattr(example, name) for name in _SCORED))
        hashes += [
            _hash(shared, system == REFERENCE, text, NOT_IN_INPUT in example.flags.get(system, ()))
            for system, text in example.summaries.items()
        ]
    return np.array(hashes, np.uint64)


def _of_texts(examples: Sequence[Example], *, with_names: bool) -> Hashes:
    hashes = []
    for example in examples:
        source = _hash(example.document, example.id if with_names else None)
        hashes += [_hash(source, system if with_names else None, text) for system, text in example.summaries.items()]
    return np.array(hashes, np.uint64)


def _moved(scores: Any, alignments: Any, pairs: list[tuple[Example, str]]) -> Tables:
    """Earlier rows, under the names and with the flags that they have now."""
    place = {"row": [example.row for example, _ in pairs], "system": [system for _, system in pairs]}
    flags = [
        [flag for flag in earlier if flag not in READING_FLAGS and flag not in CROSS_ROW]
        + example.flags.get(system, [])
        for earlier, (example, system) in zip(scores["flags"].to_pylist(), pairs, strict=True)
    ]
    names = {
        "id": [example.id for example, _ in pairs],
        "fingerprint": [example.fingerprint(system) for example, system in pairs],
    }
    return {
        "scores": with_columns(scores, place | names | {"flags": flags}),
        "alignments": with_columns(alignments, place),
    }
