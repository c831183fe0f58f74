"""The random queue, and how good a filter is by its labels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from summlens.pipeline.analysis.anchors import Anchors
from summlens.pipeline.analysis.powered import wilson
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.rates import risks
from summlens.pipeline.analysis.sampling import SCATTER, stretches, unbroken
from summlens.pipeline.curate.cut import Cut
from summlens.pipeline.text.text import Bools, Ints

MIN_OF_EACH = 5  # faithful and unfaithful labels, before a threshold is suggested


@dataclass(frozen=True)
class Share:
    hits: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        _, low, high = wilson(self.hits / self.total, self.total)
        return low, high


@dataclass(frozen=True)
class Progress:
    counted: Ints  # the keys whose labels are a random sample
    skipped: int  # among those, the ones without a label
    beyond: int  # labelled in the queue, but after too many skipped ones to count
    is_finished: bool


NOT_BEGUN = Progress(np.zeros(0, np.intp), 0, 0, False)  # known without the order, which is dear in a large store


@dataclass(frozen=True)
class Audit:
    progress: Progress
    precision: Share  # of the dropped, those that are unfaithful
    recall: Share  # of the unfaithful, those that are dropped
    threshold: float | None  # the `semantic` that best parts the two kinds

    @property
    def labelled(self) -> int:
        return len(self.progress.counted)


@lru_cache(2)
def _earlier_order(anchors: Anchors, *, by_row: bool) -> Ints:
    """Before all systems shared one order, a summary drew its lot from its text."""
    if by_row:  # the order in which labels of format 1 were given; NumPy has frozen this generator
        return np.random.RandomState(0).permutation(len(anchors.rows))
    order = np.argsort(anchors.summaries, kind="stable")
    summaries = anchors.summaries[order]
    repeat = np.arange(len(order)) - summaries.searchsorted(summaries)
    lots = (summaries | 1).astype(np.uint64) * (repeat + 1).astype(np.uint64) * SCATTER
    return np.asarray(order[np.argsort(lots, kind="stable")])


def queue(queries: Queries, cut: Cut) -> Ints:
    """Every example in question that has a summary and a source, in a fixed random order.

    Labelling that was begun in an earlier version's order goes on in that, so that it still counts.
    """
    system, wanted = cut.recipe.system, cut.in_question & ~np.isnan(cut.columns["lexical"])
    order = queries.verdicts.order()
    rows: Ints = order[wanted[order]]
    if not queries.labels.judgements(system):
        return rows
    order = _earlier_order(queries.labels.anchors(system), by_row=queries.store.labels.log().began_in_format_1)
    earlier: Ints = order[wanted[order]]
    now, then = (len(progress(queries, queries.index.key(own, system)).counted) for own in (rows, earlier))
    return earlier if then > 2 * now else rows  # once most have a label, chance alone can favour either


def queue_of_systems(queries: Queries, systems: tuple[str, ...]) -> Ints:
    """The keys of their summaries, example by example in the judge's order, with each example's systems shuffled."""
    rows = queries.verdicts.order()
    keys = np.column_stack([queries.index.key(rows, system) for system in systems])
    keys[np.column_stack([np.isnan(risks(queries, system))[rows] for system in systems])] = -1
    shuffled = np.random.default_rng(0).permuted(keys, axis=1).ravel()
    return shuffled[shuffled >= 0]


def is_labelled(queries: Queries, keys: Ints) -> Bools:
    systems, key = queries.store.manifest.systems, queries.index.key
    return np.isin(keys, [key(row, system) for system in systems for row in queries.labels.judgements(system)])


def progress(queries: Queries, keys: Ints) -> Progress:
    """A label counts if it was given in the queue, or has only labelled summaries before it. Others were picked."""
    systems, key = queries.store.manifest.systems, queries.index.key
    drawn = np.isin(keys, [key(row, system) for system in systems for row in queries.verdicts.drawn(system, "person")])
    labelled = is_labelled(queries, keys)
    taken = labelled | np.isin(keys, queries.labels.holds.pending())
    size = max(unbroken(taken), stretches(drawn, labelled).max(initial=0))
    skipped, beyond = ~taken[:size], (drawn & labelled)[size:]
    return Progress(keys[:size][labelled[:size]], int(skipped.sum()), int(beyond.sum()), bool(labelled.all()))


def audit(queries: Queries, cut: Cut) -> Audit:
    system = cut.recipe.system
    faithful = queries.labels.judgements(system)
    found = progress(queries, queries.index.key(queue(queries, cut), system)) if faithful else NOT_BEGUN
    rows = found.counted // len(queries.store.manifest.systems)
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
    return Audit(found, Share(caught, int(dropped.sum())), Share(caught, int(wrong.sum())), threshold)
