"""How good a cut is, by people's labels on a random sample."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from summlens.pipeline.analysis.anchors import Anchors
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.curate.cut import Cut, labels_by_row
from summlens.pipeline.text.text import Ints

MIN_OF_EACH = 5  # faithful and unfaithful labels, before a threshold is suggested
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@dataclass(frozen=True)
class Share:
    hits: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        z2 = 1.96**2
        spread = np.sqrt(z2 * self.hits * (self.total - self.hits) / self.total + z2**2 / 4)
        return (self.hits + z2 / 2 - spread) / (self.total + z2), (self.hits + z2 / 2 + spread) / (self.total + z2)


@dataclass(frozen=True)
class Audit:
    labelled: int
    precision: Share  # of the dropped, those that are unfaithful
    recall: Share  # of the unfaithful, those that are dropped
    threshold: float | None  # the `semantic` that best parts the two kinds


@lru_cache(2)
def _shuffled(anchors: Anchors, *, by_row: bool) -> Ints:
    """A summary draws its lot from its text, so the order outlives a rescore, and new rows fall in between."""
    if by_row:  # the order in which labels of format 1 were given; NumPy has frozen this generator
        return np.random.RandomState(0).permutation(len(anchors.rows))
    order = np.argsort(anchors.summaries, kind="stable")
    summaries = anchors.summaries[order]
    repeat = np.arange(len(order)) - summaries.searchsorted(summaries)
    lots = (summaries | 1).astype(np.uint64) * (repeat + 1).astype(np.uint64) * _SCATTER
    return order[np.argsort(lots, kind="stable")]


def queue(queries: Queries, cut: Cut) -> Ints:
    """Every example in question that has a summary and a source, in a fixed random order."""
    by_row = queries.store.labels.log().began_in_format_1
    order = _shuffled(queries.labels.anchors(cut.recipe.system), by_row=by_row)
    return order[np.flatnonzero((cut.in_question & ~np.isnan(cut.columns["lexical"]))[order])]


def _judged(queries: Queries, cut: Cut) -> dict[int, bool]:
    labels = labels_by_row(queries, cut.recipe.system)
    return {row: label.faithful for row, label in labels.items() if label.faithful is not None}


def waiting(queries: Queries, cut: Cut) -> Ints:
    """The queue's examples that have no judgement."""
    rows = queue(queries, cut)
    return rows[~np.isin(rows, list(_judged(queries, cut)))]


def audit(queries: Queries, cut: Cut) -> Audit:
    """Goes by the queue up to its first gap. A label beyond that was on an example that somebody picked."""
    rows, faithful = queue(queries, cut), _judged(queries, cut)
    is_judged = np.isin(rows, list(faithful))
    is_gap = ~is_judged & ~np.isin(rows, queries.labels.holds.pending(cut.recipe.system))
    rows = rows[is_judged & ~np.logical_or.accumulate(is_gap)]
    wrong = np.array([not faithful[row] for row in rows.tolist()], bool)
    dropped = ~cut.automatic[rows]  # before the labels' own say, which would make it look perfect
    caught = int((wrong & dropped).sum())

    support = cut.columns["semantic"][rows]
    bad, good = (np.sort(support[kind & ~np.isnan(support)]) for kind in (wrong, ~wrong))
    threshold = None
    if min(len(bad), len(good)) >= MIN_OF_EACH:
        lines = np.arange(1, 100) / 100
        merit = bad.searchsorted(lines) / len(bad) - good.searchsorted(lines) / len(good)
        best = lines[merit == merit.max()]
        threshold = float(best[len(best) // 2])
    return Audit(len(rows), Share(caught, int(dropped.sum())), Share(caught, int(wrong.sum())), threshold)
