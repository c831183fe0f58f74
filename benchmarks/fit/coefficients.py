"""Fits a calibration: two logistic models, with no weight below zero, and with every labelled set counting the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from summlens.pipeline.support.calibration import Linear
from summlens.pipeline.support.signals import Features, Values

_SHARPNESS = 4  # of the smooth stand-in for "the weakest claim"
_PENALTY = 2e-3  # on weights of standardised features


class Bags(NamedTuple):
    """One set's rows, in groups that share a label. A group is as good as its worst row."""

    features: Features
    sizes: Sequence[int]
    labels: Sequence[bool]


def fit_linear(sets: Sequence[Bags]) -> Linear:
    names = list(sets[0].features)
    raw = np.concatenate([np.column_stack([bags.features[name] for name in names]) for bags in sets])
    mean, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.25)  # rare flags are not scaled up
    rows = np.column_stack([np.ones(len(raw)), (raw - mean) / spread])
    sizes = np.concatenate([bags.sizes for bags in sets])
    labels = np.concatenate([bags.labels for bags in sets]).astype(float)
    shares = np.concatenate([np.full(len(bags.labels), 1 / len(bags.labels) / len(sets)) for bags in sets])
    firsts = np.cumsum(sizes) - sizes

    def loss(weights: Values) -> tuple[float, Values]:
        odds = rows @ weights
        attention = np.exp(-_SHARPNESS * (odds - np.repeat(np.minimum.reduceat(odds, firsts), sizes)))
        attention /= np.repeat(np.add.reduceat(attention, firsts), sizes)
        pooled = np.add.reduceat(attention * odds, firsts)
        slopes = attention * (1 - _SHARPNESS * (odds - np.repeat(pooled, sizes)))
        penalised = np.concatenate([[0], weights[1:]])
        value = shares @ np.logaddexp(0, (1 - 2 * labels) * pooled) + _PENALTY * penalised @ penalised
        gradient = rows.T @ (np.repeat(shares * (expit(pooled) - labels), sizes) * slopes) + 2 * _PENALTY * penalised
        return float(value), gradient

    bounds = [(None, None)] + [(0, None)] * len(names)
    found = minimize(loss, np.full(len(bounds), 0.1), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = found[1:] / spread
    return Linear(round(float(found[0] - weights @ mean), 4), dict(zip(names, weights.round(4).tolist(), strict=True)))
