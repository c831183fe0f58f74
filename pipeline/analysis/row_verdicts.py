"""The verdicts on the rows that a store holds now, and which of those rows were drawn at random."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.anchors import Anchors
from summlens.pipeline.analysis.index import Index, arrays
from summlens.pipeline.analysis.row_labels import RowLabels
from summlens.pipeline.analysis.sampling import random_order
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.store.verdicts import Claims, Draw, Drawer, Verdict, VerdictLog, Verdicts

_NAMES = {True: "faithful", False: "unfaithful", None: "not_judged"}


class RowVerdicts:
    def __init__(self, index: Index, labels: RowLabels) -> None:
        self._index, self._labels = index, labels
        self.table = Verdicts(index.store.folder)
        size = 2 * len(index.store.manifest.systems)
        self._rows = lru_cache(size)(_rows_by_key)
        self._standing = lru_cache(size)(self._find_standing)
        self._order = lru_cache(1)(lambda _shards: random_order(index))

    def any(self) -> bool:
        return bool(self.table.log().verdicts)

    def order(self) -> NDArray[np.intp]:
        """Every scored row, in the random order that the judge and the queue go by."""
        self._index.refresh()
        return self._order(len(self._index.shards))

    def of(self, system: str) -> dict[int, Verdict]:
        """For each row that a judge was asked about: the latest verdict, or failing that the latest fault."""
        return {row: verdict for row, (_, verdict) in self._now(system).items()}

    def claims_of(self, system: str) -> dict[int, Claims]:
        now = self._now(system)
        claims = self.table.claims(rowid for rowid, _ in now.values()) if now else {}
        return {row: claims[rowid] for row, (rowid, _) in now.items()}

    def shown(self, row: int, system: str) -> dict[str, Any] | None:
        """For a card."""
        if not (found := self._now(system).get(row)):
            return None
        rowid, verdict = found
        claims = self.table.claims([rowid])[rowid]
        return {"faithful": verdict.faithful, "model": verdict.model, "fault": verdict.fault, "claims": claims}

    def keys(self, system: str, rows: Collection[int]) -> dict[int, str]:
        """What the log knows each of these rows by."""
        anchors = self._labels.anchors(system)
        known = {row: key for key, row in self._rows(anchors, system, self.table.log()).items()}
        fresh = anchors.of([row for row in rows if row not in known])
        return {row: known.get(row) or fresh[row].key for row in rows}

    def draw(self, system: str, rows: Collection[int], drawer: Drawer) -> None:
        self.table.add_draws(self.keys(system, rows).values(), system, drawer, self._population(system))

    def drawn(self, system: str, *drawers: Drawer) -> set[int]:
        """Rows that were taken at random."""
        return {row for _, row in self._draws(system, drawers) if row is not None}

    def unseen_of_import(self, system: str) -> int:
        """How many members the sample from elsewhere lacks: their texts have changed, or the store has grown."""
        if not (draws := self._draws(system, ["elsewhere"])):
            return 0
        due = len(draws) * self._population(system) / draws[0][0].population
        return max(0, round(due) - sum(row is not None for _, row in draws))

    def unseen_of_order(self, system: str) -> int:
        """How many more drawn summaries have left the store than chance explains, as when the unfaithful are dropped.

        They leave no gap in the random order, as a changed or a new summary does.
        """
        draws = self._draws(system, ["judge", "person"])
        if all(row is not None for _, row in draws):
            return 0
        now = self._population(system)
        earlier = {draw.anchor: (draw.population, row) for draw, row in draws if draw.population > now}.values()
        gone = min(sum(row is None for _, row in earlier), max((then - now for then, _ in earlier), default=0))
        return max(0, round(gone - sum(1 - now / then for then, _ in earlier)))

    def _draws(self, system: str, drawers: Collection[Drawer]) -> list[tuple[Draw, int | None]]:
        """Each with its row, if the store still has that summary. Of those from elsewhere, the latest sample counts."""
        log = self.table.log()
        if not (draws := [own for own in log.draws.get(system, ()) if own.drawer in drawers]):
            return []
        rows = self._rows(self._labels.anchors(system), system, log)
        latest = draws[-draws[-1].size :] if "elsewhere" in drawers else draws
        return [(own, rows.get(own.anchor)) for own in latest]

    def _population(self, system: str) -> int:
        sql = Sql(self._index)
        query = f"SELECT count(lexical) FROM scores WHERE system = {sql.value(system)}"
        return int(arrays(self._index.ask(query, sql))[0][0])

    def pinned(self, selection: Selection) -> Selection:
        """So that later verdicts do not change what it selects."""
        if not selection.verdicts:
            return selection
        log = self.table.log()
        return selection.model_copy(update={"verdicts_until": (log.origin, log.revision[0])})

    def members(self, selection: Selection) -> bytes:
        """A bit for each key. A label outranks a verdict, unless it is pinned: a recipe has its own labels."""
        manifest, log = self._index.store.manifest, self.table.log()
        origin, until = selection.verdicts_until or (None, None)
        bits = np.zeros((manifest.examples, len(manifest.systems)), bool)
        for place, system in enumerate(manifest.systems):
            labelled = {} if origin is not None else self._labels.judgements(system)
            for row, (_, verdict) in self._now(system, until if origin == log.origin else None).items():
                bits[row, place] = _NAMES[labelled.get(row, verdict.faithful)] in selection.verdicts
        return np.packbits(bits).tobytes()

    def _now(self, system: str, until: int | None = None) -> dict[int, tuple[int, Verdict]]:
        log = self.table.log()
        return self._standing(self._labels.anchors(system), system, log, until) if system in log.verdicts else {}

    def _find_standing(
        self, anchors: Anchors, system: str, log: VerdictLog, until: int | None
    ) -> dict[int, tuple[int, Verdict]]:
        rows = self._rows(anchors, system, log)
        standing: dict[int, tuple[int, Verdict]] = {}
        for rowid, key, verdict in log.verdicts[system]:
            if key in rows and (until is None or rowid <= until):
                _, earlier = standing.get(rows[key], (0, verdict))
                if verdict.faithful is not None or earlier.faithful is None:
                    standing[rows[key]] = rowid, verdict
        return dict(sorted(standing.items()))


def _rows_by_key(anchors: Anchors, system: str, log: VerdictLog) -> dict[str, int]:
    keys = [own.anchor for own in log.draws.get(system, ())] + [key for _, key, _ in log.verdicts.get(system, ())]
    return {key: row for row, key in anchors.place(dict.fromkeys(keys)).items()}
