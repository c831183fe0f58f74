"""Flags that span rows. They come from hashes taken while the input is checked, so each shard is written with them."""

import re
from array import array
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.twins import NO_TWIN, Sketches

_SENTENCE_END = re.compile(r"[.!?] |[\n。]")
_BOILERPLATE_WORDS = 4  # "He was 61" may well recur
_BOILERPLATE_SOURCES = 3


class Repeats:
    """Each flag keeps three numbers for each text: its hash, its row and system, and its source's hash."""

    def __init__(self, systems: list[str]) -> None:
        self._systems = systems
        self._seen: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._sketches = Sketches()
        self._twins: NDArray[np.int64] | None = None

    def add(self, example: Example) -> None:
        if not self._systems:
            return
        source = " ".join((example.document or "").lower().split())
        first = example.row * len(self._systems)
        self._seen["duplicate_id"].extend((hash(example.id), first, 0))
        if source:
            self._seen["duplicate_source"].extend((hash(source), first, 0))
            self._sketches.add(example.row, source)
            self._twins = None
        for key, (system, summary) in enumerate(example.summaries.items(), first):
            sentences = [
                words for part in _SENTENCE_END.split((summary or "").lower() + " ") if (words := part.split())
            ]
            if sentences:
                self._seen["duplicate_summary"].extend((hash((system, *map(tuple, sentences))), key, 0))
            for words in sentences:
                if len(words) >= _BOILERPLATE_WORDS and source:
                    self._seen["boilerplate"].extend((hash(tuple(words)), key, hash(source)))

    def twins(self, examples: int) -> NDArray[np.int64]:
        """For each row, an earlier one with the same source or nearly, or `NO_TWIN`. Later rows never change it."""
        if self._twins is None or len(self._twins) != examples:
            self._twins = self._sketches.twins(examples)
            texts, keys, _ = np.array(self._seen.get("duplicate_source", ()), np.int64).reshape(-1, 3).T
            _, firsts, groups = np.unique(texts, return_index=True, return_inverse=True)
            rows, originals = keys // len(self._systems), keys[firsts][groups] // len(self._systems)
            self._twins[rows[originals < rows]] = originals[originals < rows]
        return self._twins

    def flags(self, examples: int) -> dict[str, NDArray[np.bool_]]:
        """For each flag, a table of rows by systems. The first of a set of duplicates is not flagged."""
        tables = {}
        for flag, seen in self._seen.items():
            texts, keys, sources = np.frombuffer(seen, np.int64).reshape(-1, 3).T
            if flag == "boilerplate":
                _, one_for_each_source = np.unique(texts ^ sources, return_index=True)
                distinct, counts = np.unique(texts[one_for_each_source], return_counts=True)
                flagged = keys[np.isin(texts, distinct[counts >= _BOILERPLATE_SOURCES])]
            else:
                flagged = np.delete(keys, np.unique(texts, return_index=True)[1])
            tables[flag] = table = np.zeros((examples, len(self._systems)), bool)
            table.flat[flagged] = True
            if flag in ("duplicate_id", "duplicate_source"):
                table[:] = table[:, :1]
        if "duplicate_source" in tables:
            has_twin = self.twins(examples) != NO_TWIN
            tables["near_duplicate_source"] = has_twin[:, None] & ~tables["duplicate_source"]
        return tables
