"""Prediction-powered inference with power tuning (Angelopoulos, Duchi and Zrnic 2023), for a share and a paired change.

The estimate and its weight are the paper's. Its interval, the estimate ± 1.96 standard errors, covers too seldom in a
small sample and has no width when nothing was found. So the variance that the predictions save is turned into a larger
sample size, which goes into an interval that is made for counts.
"""

import math
from typing import NamedTuple

import numpy as np

from summlens.pipeline.basics.shapes import Numbers

_Z = 1.959964
_POISSON_LOW = (0, 0.0513, 0.3554, 0.8177)  # one-sided 95% bounds on the mean behind a count of 0 to 3


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


class Powered(NamedTuple):
    mean: float
    weight: float  # of the predictions: 0 ignores them
    variance: float


def powered(answers: Numbers, predicted: Numbers, others: Numbers) -> Powered:
    """`predicted` goes with `answers`, and `others` are the predictions for everything that has no answer."""
    n = len(answers)
    spread = np.concatenate([predicted, others]).var(ddof=1) if len(others) else 0
    if spread < 1e-12:
        return Powered(float(answers.mean()), 0, float(answers.var() / n))
    covariance = np.mean((answers - answers.mean()) * (predicted - predicted.mean()))
    weight = float(np.clip(covariance / ((1 + n / len(others)) * spread), 0, 1))
    rest = answers - weight * predicted
    variance = rest.var() / n + weight**2 * others.var() / len(others)
    return Powered(float(rest.mean() + weight * others.mean()), weight, float(variance))


def _worth(answers: Numbers, found: Powered, others: Numbers) -> float:
    """How many answers alone would be as precise.

    A few hits that were all predicted prove little, so both variances get two answers that nothing predicted.
    """
    n = len(answers)
    alone = n * answers.var() + 1
    helped = n * n * found.variance * (n + 1) / max(n - 1, 1) + 1  # the weight was fitted to these very answers
    return float(np.clip(n * alone / helped, n, n + len(others)))


def share(answers: Numbers, predicted: Numbers, others: Numbers) -> Interval:
    """Of answers that are 0 or 1."""
    found = powered(answers, predicted, others)
    return wilson(min(max(found.mean, 0), 1), _worth(answers, found, others))


def change(answers: Numbers, predicted: Numbers, others: Numbers) -> Interval:
    """Of paired differences that are -1, 0 or 1, by Bonett and Price's interval: one more pair goes each way."""
    found = powered(answers, predicted, others)
    mean, size = min(max(found.mean, -1), 1), _worth(answers, found, others)
    padded = np.append(answers, [-1, 1])
    centre, margin = mean * size / (size + 2), _Z * math.sqrt(padded.var() / (size + 2))
    return Interval(mean, max(min(centre - margin, mean), -1), min(max(centre + margin, mean), 1))


def wilson(mean: float, size: float) -> Interval:
    """With the correction of Brown, Cai and DasGupta (2001) for up to three hits or misses."""

    def low(own: float) -> float:
        hits = own * size
        plain = (hits + _Z**2 / 2 - _Z * math.sqrt(hits * (1 - own) + _Z**2 / 4)) / (size + _Z**2)
        rare = float(np.interp(hits, range(4), _POISSON_LOW)) / size if hits < 3.5 else 1
        return max(min(plain, rare), 0)

    return Interval(mean, low(mean), 1 - low(1 - mean))
