"""How a label finds its row again, after rows were added, removed, reordered or renamed."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from summlens.pipeline.analysis.index import Index, arrays
from summlens.pipeline.analysis.selection import Sql
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.aliases import load_aliases


class Anchor(NamedTuple):
    """A summary as it stood when it was labelled. Labels and recipes hold these, so the hashes must never change."""

    row: int
    copies: int  # the rows that had these texts
    summary: int  # a hash that the index has, so that few sources need be read
    texts: str  # the system, the source and the summary
    # What tells copies apart, the surest first. Each also counts the earlier copies that are alike in it.
    origin: str  # this very row of this very input
    id: str  # empty where the input has no ids: a row's number moves with it
    columns: str  # the references and the user's own columns
    copy: str

    @property
    def key(self) -> str:
        return ":".join(map(str, self))

    @classmethod
    def parse(cls, key: str) -> Anchor:
        row, copies, summary, *hashes = key.split(":")
        return cls(int(row), int(copies), int(summary), *hashes)


class Anchors:
    """Of one system's summaries, in the shards that the index has now."""

    def __init__(self, index: Index, system: str) -> None:
        self._store, self._system = index.store, system
        self._store.manifest.place_of(system)
        sql, hashed = Sql(index), "('0x' || md5(coalesce(summary, ''))[:15])::BIGINT"
        query = f"SELECT row, fingerprint, {hashed} FROM scores WHERE system = {sql.value(system)} ORDER BY row"
        self.rows, self._fingerprints, self.summaries = arrays(index.ask(query, sql))
        self._aliases = load_aliases(self._store.folder)
        self._read: dict[int, dict[int, Anchor]] = {}  # by summary and row
        self._unmoved: dict[str, int] = {}  # rows by key: every new label places all the others again

    def fingerprint(self, row: int) -> int | None:
        place = int(self.rows.searchsorted(row))
        return int(self._fingerprints[place]) if place < len(self.rows) and self.rows[place] == row else None

    def of(self, rows: Collection[int]) -> dict[int, Anchor]:
        found = self._with_summaries(self.summaries[np.isin(self.rows, list(rows))].tolist())
        return {row: found[row] for row in rows}

    def place(self, keys: Iterable[str]) -> dict[int, str]:
        """The key of each row that has one. An anchor goes to one row at most; a fingerprint, to all with it."""
        placed: dict[int, str] = {}
        moved: dict[Anchor, str] = {}
        fingerprints: dict[int, str] = {}
        for key in keys:
            try:
                if key in self._unmoved:
                    placed[self._unmoved[key]] = key
                elif ":" not in key:
                    fingerprints |= {int(np.int64(own)): key for own in self._names(key)}
                elif (anchor := Anchor.parse(key)).origin == self._origin(anchor.row):
                    placed[anchor.row], self._unmoved[key] = key, anchor.row
                else:
                    moved[anchor] = key
            except ValueError, TypeError, OverflowError:
                raise SummLensError(f"A label is tied to {key[:40]!r}, which names no summary.") from None

        rows = self._with_summaries(anchor.summary for anchor in moved).values()
        for clue in ("id", "columns", "copy"):
            free = {(own.texts, getattr(own, clue)): own for own in rows if own.row not in placed}
            for anchor in list(reversed(moved)):  # of two that fit one row, the later
                fitting = (free.get((texts, getattr(anchor, clue))) for texts in self._names(anchor.texts))
                own = next(filter(None, fitting), None)
                if own and own.row not in placed and getattr(own, clue) and not _is_gone(anchor, own):
                    placed[own.row] = moved.pop(anchor)

        has = np.isin(self._fingerprints, np.array(list(fingerprints), np.int64))
        old = zip(self.rows[has].tolist(), self._fingerprints[has].tolist(), strict=True)
        return {row: fingerprints[fingerprint] for row, fingerprint in old} | placed

    def _names(self, first: str) -> list[str]:
        return [first, *self._aliases.get(first, ())]

    def _origin(self, row: int) -> str:
        return origin_of(self._store.manifest.input, row, self.fingerprint(row))

    def _with_summaries(self, summaries: Iterable[int]) -> dict[int, Anchor]:
        wanted = set(summaries)
        if unread := wanted.difference(self._read):
            self._read |= self._read_examples(unread)
        return {row: anchor for summary in wanted for row, anchor in self._read[summary].items()}

    def _read_examples(self, summaries: set[int]) -> dict[int, dict[int, Anchor]]:
        manifest, chosen = self._store.manifest, np.isin(self.summaries, list(summaries))
        summary_at = dict(zip(self.rows[chosen].tolist(), self.summaries[chosen].tolist(), strict=True))
        copies = defaultdict(list)
        for shard, rows in groupby(summary_at, manifest.shard_of):
            table = self._store.read("examples", shard, columns=["row", "id", "document", "references", "metadata"])
            for example in table.take([row - manifest.shards[shard] for row in rows]).to_pylist():
                row = example["row"]
                columns = _digest(example["references"], sorted(example["metadata"]))
                texts = _digest(self._system, example["document"] or "", summary_at[row])
                copies[texts].append((row, example["id"], columns))

        found: dict[int, dict[int, Anchor]] = {summary: {} for summary in summaries}
        for texts, own in copies.items():
            ids, alike = Counter[str](), Counter[str]()
            for copy, (row, name, columns) in enumerate(own):
                by_id = _digest(name, ids[name]) if manifest.has_id(row) else ""
                clues = self._origin(row), by_id, _digest(columns, alike[columns]), str(copy)
                found[summary_at[row]][row] = Anchor(row, len(own), summary_at[row], texts, *clues)
                ids[name] += 1
                alike[columns] += 1
        return found


def origin_of(input: str, row: int, fingerprint: int | None) -> str:
    return _digest(input, row, fingerprint)


def _is_gone(then: Anchor, now: Anchor) -> bool:
    """A copy was taken out, and its id with it: the others do not inherit its label."""
    return bool(then.id and now.id) and then.id != now.id and now.copies < then.copies


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
