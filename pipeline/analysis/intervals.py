"""Means with Student's 95% intervals, which keep their level on few examples as a percentile bootstrap does not."""

import math
from dataclasses import dataclass

from summlens.pipeline.basics.shapes import Numbers

# Examples are put at random into groups, whose totals give the variance: a million rows then cost what a thousand do.
GROUP = "hash(row) % 1000"


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which a single example does not have."""

    mean: float
    low: float | None
    high: float | None
    n: int


def standard_errors(size: int, tests: int = 1) -> float:
    """How many of them an interval reaches to each side, with Bonferroni's correction for several `tests`."""
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 1 - 0.025 / tests))


def estimate(sums: Numbers, counts: Numbers) -> Estimate | None:
    """From an entry for each group."""
    sums, counts = sums[counts > 0], counts[counts > 0]
    if not (groups := len(counts)):
        return None
    mean, n = float(sums.sum() / counts.sum()), int(counts.sum())
    if groups < 2:
        return Estimate(mean, None, None, n)
    error = math.sqrt(((sums - mean * counts) ** 2).sum() * groups / (groups - 1)) / n
    margin = standard_errors(groups) * error
    return Estimate(mean, mean - margin, mean + margin, n)
