"""Fits a calibration: two logistic models, for claims and for words, with no weight below zero."""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.fit.sets import Sets
from benchmarks.labelled import Document, Labelled
from benchmarks.outcomes import Outcome
from summlens.pipeline.support.calibration import CALIBRATIONS, Calibration, Linear
from summlens.pipeline.support.signals import Features, Values
from summlens.pipeline.text.text import Bools

_SHARPNESS = 4  # of the smooth stand-in for "the weakest claim"
_PENALTY = 2e-3  # on weights of standardised features
_MOST = {
    "llm_news": (16, 12),
    "llm_passages": (3, 3),
    "fib_xsum": (1, 1),
    "written": (3, 2),
}  # right and wrong, a document
_WEIGHTS = {"llm_news": 5.0}  # of a set; each other has 1
_UNFAITHFUL, _WRONG_WORDS = 0.36, 0.15  # the share that each set is weighted to have


class Bags(NamedTuple):
    """One set's rows, in groups that share a label. A group is as good as its worst row."""

    features: Features
    sizes: Sequence[int]
    labels: Sequence[bool]
    weight: float


def calibration_sets(sets: Sets) -> Sets:
    """A sample of each set, and long summaries in which one sentence decides."""

    def sampled(document: Document, counts: tuple[int, int]) -> Document:
        chance = random.Random(document.key)
        sides = ([own for own in document.summaries if own.faithful == label] for label in (True, False))
        taken = [own for side, n in zip(sides, counts, strict=True) for own in chance.sample(side, min(n, len(side)))]
        return replace(document, summaries=taken)

    samples = {name: [sampled(d, _MOST.get(name, (9, 9))) for d in documents] for name, documents in sets.items()}
    return samples | {"stitched": [_stitched(d) for d in sets["written"] if len(d.summaries) > 14]}


def _stitched(document: Document) -> Document:
    right = [own.summary for own in document.summaries if own.faithful]
    twins = [own.summary for own in document.summaries if not own.faithful]
    right = right[:8]
    i = random.Random(document.key).randrange(min(len(right), len(twins)))
    wrong = [*right[:i], twins[i], *right[i + 1 :]]
    summaries = [Labelled("right", " ".join(right), True, None), Labelled("wrong", " ".join(wrong), False, None)]
    return replace(document, summaries=summaries)


def fit(sets: Mapping[str, Sequence[Outcome]]) -> Calibration:
    """Quoted claims are supported whatever the coefficients, so they take no part."""
    claims, words = [], []
    for name, outcomes in sets.items():
        weight = _WEIGHTS.get(name, 1)
        checked = [(o, o.support.signals) for o in outcomes if o.support.signals.checked]
        features = _joined([(signals.claim_features(), ~signals.quoted) for _, signals in checked])
        sizes = [int((~signals.quoted).sum()) for _, signals in checked]
        claims.append(Bags(features, sizes, [o.faithful for o, _ in checked], weight))
        marked = [
            (o.faithful_words, s.word_features(), ~s.quoted[s.claim_of_word])
            for o, s in checked
            if o.faithful_words is not None
        ]
        labels = [label for right, _, kept in marked for label in right[kept].tolist()]
        if len(set(labels)) == 2:
            words.append(Bags(_joined([(own, kept) for _, own, kept in marked]), [1] * len(labels), labels, weight))
    return Calibration(_fit_linear(claims, _UNFAITHFUL), _fit_linear(words, _WRONG_WORDS), {})


def save_calibration(models_key: str, calibration: Calibration) -> None:
    CALIBRATIONS.write_text(json.dumps({models_key: asdict(calibration)}, indent=1) + "\n", encoding="utf-8")


def _joined(parts: Sequence[tuple[Features, Bools]]) -> Features:
    return {name: np.concatenate([features[name][kept] for features, kept in parts]) for name in parts[0][0]}


def _shares(bags: Bags, wrong: float) -> Values:
    labels = np.array(bags.labels)
    return np.where(labels, (1 - wrong) / labels.mean(), wrong / (1 - labels.mean())).astype(float) * (
        bags.weight / len(labels)
    )


def _fit_linear(sets: Sequence[Bags], wrong: float) -> Linear:
    names = list(sets[0].features)
    raw = np.concatenate([np.column_stack([bags.features[name] for name in names]) for bags in sets])
    mean, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.25)  # rare flags are not scaled up
    rows = np.column_stack([np.ones(len(raw)), (raw - mean) / spread])
    sizes = np.concatenate([bags.sizes for bags in sets])
    labels = np.concatenate([bags.labels for bags in sets]).astype(float)
    shares = np.concatenate([_shares(bags, wrong) for bags in sets]) / sum(bags.weight for bags in sets)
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
