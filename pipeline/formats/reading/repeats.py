"""Flags that span rows. They come from hashes taken while the input is checked, so each shard is written with them."""

import re
from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.twins import NO_TWIN, Sketches

CROSS_ROW = ("duplicate_id", "duplicate_source", "near_duplicate_source", "duplicate_summary", "boilerplate")

_HASHED = [flag for flag in CROSS_ROW if flag != "near_duplicate_source"]
_SENTENCE_END = re.compile(r"[.!?] |[\n。]")
_BOILERPLATE_WORDS = 4  # "He was 61" may well recur
_BOILERPLATE_SOURCES = 3


class Repeats:
    """Each flag keeps three numbers for each text: its hash, its row and system, and its source's hash."""

    def __init__(self, systems: list[str], state: Mapping[str, NDArray[Any]] | None = None) -> None:
        """With an earlier `state()` of the same systems, it goes on from there with later rows."""
        self._systems = systems
        self._seen = {flag: array("q", state[flag].tobytes() if state else b"") for flag in _HASHED}
        self._sketches = Sketches(state)
        self._twins: NDArray[np.int64] | None = None

    def state(self) -> dict[str, NDArray[Any]]:
        return {flag: np.array(seen, np.int64) for flag, seen in self._seen.items()} | self._sketches.state()

    def add(self, example: Example) -> None:
        if not self._systems:
            return
        source = " ".join((example.document or "").lower().split())
        source_hash, first = _hash(source), example.row * len(self._systems)
        self._seen["duplicate_id"].extend((_hash(example.id), first, 0))
        if source:
            self._seen["duplicate_source"].extend((source_hash, first, 0))
            self._sketches.add(example.row, source)
            self._twins = None
        for key, (system, summary) in enumerate(example.summaries.items(), first):
            parts = _SENTENCE_END.split((summary or "").lower() + " ")
            sentences = [" ".join(words) for part in parts if (words := part.split())]
            if sentences:
                self._seen["duplicate_summary"].extend((_hash("\n".join([system, *sentences])), key, 0))
            for sentence in sentences:
                if sentence.count(" ") + 1 >= _BOILERPLATE_WORDS and source:
                    self._seen["boilerplate"].extend((_hash(sentence), key, source_hash))

    def twins(self, examples: int) -> NDArray[np.int64]:
        """For each row, an earlier one with the same source or nearly, or `NO_TWIN`. Later rows never change it."""
        if self._twins is None or len(self._twins) != examples:
            self._twins = self._sketches.twins(examples)
            texts, keys, _ = self._columns("duplicate_source")
            _, firsts, groups = np.unique(texts, return_index=True, return_inverse=True)
            rows = keys // len(self._systems)
            originals = rows[firsts][groups]
            self._twins[rows[originals < rows]] = originals[originals < rows]
        return self._twins

    def flags(self, examples: int) -> dict[str, NDArray[np.bool_]]:
        """For each of `CROSS_ROW`, a table of rows by systems. The first of a set of duplicates is not flagged."""
        tables = {flag: np.zeros((examples, len(self._systems)), bool) for flag in CROSS_ROW}
        for flag in _HASHED:
            texts, keys, sources = self._columns(flag)
            if flag == "boilerplate":
                _, one_for_each_source = np.unique(texts ^ sources, return_index=True)
                distinct, counts = np.unique(texts[one_for_each_source], return_counts=True)
                flagged = keys[np.isin(texts, distinct[counts >= _BOILERPLATE_SOURCES])]
            else:
                flagged = np.delete(keys, np.unique(texts, return_index=True)[1])
            tables[flag].flat[flagged] = True
        for flag in ("duplicate_id", "duplicate_source"):
            tables[flag][:] = tables[flag][:, :1]
        tables["near_duplicate_source"] = (self.twins(examples) != NO_TWIN)[:, None] & ~tables["duplicate_source"]
        return tables

    def _columns(self, flag: str) -> NDArray[np.int64]:
        return np.frombuffer(self._seen[flag], np.int64).reshape(-1, 3).T


def _hash(text: str) -> int:
    """The same in every process, as a store keeps these."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass")) >> 1
