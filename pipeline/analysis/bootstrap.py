"""Means with 95% percentile intervals, from resampling examples with a fixed seed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Examples are put at random into groups, and the bootstrap draws groups: a million rows then cost what a thousand do.
GROUP = "hash(row) % 1000"
_RESAMPLES = 1000

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which a single example does not have."""

    mean: float
    low: float | None
    high: float | None
    n: int


@lru_cache(16)
def _draws(groups: int) -> NDArray[np.float32]:
    """How often each group is drawn, in each resample."""
    drawn = np.random.RandomState(0).randint(groups, size=(_RESAMPLES, groups))
    return np.stack([np.bincount(row, minlength=groups) for row in drawn]).astype(np.float32)


def resampled(sums: Numbers) -> Numbers:
    """From a row for each group, the totals of each resample."""
    return _draws(len(sums)) @ sums


def estimate(sums: Numbers, counts: Numbers) -> Estimate | None:
    sums, counts = sums[counts > 0], counts[counts > 0]
    if not len(counts):
        return None
    mean = float(sums.sum() / counts.sum())
    if len(counts) < 2:
        return Estimate(mean, None, None, int(counts.sum()))
    low, high = np.percentile(resampled(sums) / resampled(counts), [2.5, 97.5]).tolist()
    return Estimate(mean, low, high, int(counts.sum()))
