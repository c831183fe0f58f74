"""How good a cut is, by people's labels on a random sample."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from summlens.pipeline.curate.cut import Cut
from summlens.pipeline.curate.labels import Label
from summlens.pipeline.text.text import Ints

MIN_OF_EACH = 5  # faithful and unfaithful labels, before a threshold is suggested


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
def _shuffled(count: int) -> Ints:
    return np.random.RandomState(0).permutation(count)  # NumPy has frozen this generator, so the queue never changes


def queue(cut: Cut) -> Ints:
    """Every example that has a summary and a source, in a fixed random order."""
    order = _shuffled(len(cut.kept))
    return order[np.flatnonzero(~np.isnan(cut.columns["lexical"][order]))]


def judged_at_random(cut: Cut, labels: dict[int, Label]) -> Ints:
    """The queue up to its first gap. A label beyond that was on an example that somebody picked."""
    rows = queue(cut)
    is_judged = np.isin(rows, [row for row, label in labels.items() if label.faithful is not None])
    return rows if is_judged.all() else rows[: is_judged.argmin()]


def audit(cut: Cut, labels: dict[int, Label]) -> Audit:
    rows = judged_at_random(cut, labels)
    wrong = np.array([not labels[row].faithful for row in rows.tolist()], bool)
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
