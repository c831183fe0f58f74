"""Fits a calibration: two logistic models, for summaries and for words, with no weight below zero."""

import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.fit.sets import Sets, is_written
from benchmarks.labelled import Document, Labelled
from benchmarks.outcomes import Outcome
from summlens.pipeline.support.calibration import CALIBRATIONS, Calibration, Linear
from summlens.pipeline.support.signals import Features, Values
from summlens.pipeline.text.text import Bools

_PENALTY = 2e-3  # on weights of standardised features
_MOST = {
    "llm_news": (16, 12),
    "llm_passages": (3, 3),
    "fib_xsum": (1, 1),
    "written": (3, 2),
}  # right and wrong, a document
_WEIGHTS = {"llm_news": 8.0, "read": 2.0}  # of a set; each other has 1
_UNFAITHFUL, _WRONG_WORDS = 0.38, 0.15  # the share that each set is weighted to have


class Rows(NamedTuple):
    """Of one set."""

    features: Features
    labels: Bools
    weight: float


def calibration_sets(sets: Sets) -> Sets:
    """A sample of each set, and long summaries in which one sentence decides."""

    def sampled(document: Document, counts: tuple[int, int]) -> Document:
        chance = random.Random(document.key)
        sides = ([own for own in document.summaries if own.faithful == label] for label in (True, False))
        taken = [own for side, n in zip(sides, counts, strict=True) for own in chance.sample(side, min(n, len(side)))]
        return replace(document, summaries=taken)

    samples = {name: [sampled(d, _MOST.get(name, (9, 9))) for d in documents] for name, documents in sets.items()}
    for name, written in (("read twins", True), ("read", False)):
        samples[name] = [
            replace(d, summaries=[s for s in d.summaries if is_written(s) == written]) for d in sets["read"]
        ]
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
    summaries, words = [], []
    for name, outcomes in sets.items():
        weight = _WEIGHTS.get(name, 1)
        checked = [(o, o.support.signals) for o in outcomes if o.support.signals.checked]
        features = _joined([signals.summary_features() for _, signals in checked])
        summaries.append(Rows(features, np.array([o.faithful for o, _ in checked]), weight))
        marked = [(o.faithful_words, signals) for o, signals in checked if o.faithful_words is not None]
        if not all(right.all() for right, _ in marked):
            kept = np.concatenate([~signals.quoted[signals.claim_of_word] for _, signals in marked])
            features = {key: own[kept] for key, own in _joined([s.word_features() for _, s in marked]).items()}
            words.append(Rows(features, np.concatenate([right for right, _ in marked])[kept], weight))
    return Calibration(_fit_linear(summaries, _UNFAITHFUL), _fit_linear(words, _WRONG_WORDS), {})


def save_calibration(models_key: str, calibration: Calibration) -> None:
    CALIBRATIONS.write_text(json.dumps({models_key: asdict(calibration)}, indent=1) + "\n", encoding="utf-8")


def _joined(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([features[name] for features in parts]) for name in parts[0]}


def _fit_linear(sets: Sequence[Rows], wrong: float) -> Linear:
    features = _joined([own.features for own in sets])
    names, raw = list(features), np.column_stack(list(features.values()))
    mean, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.25)  # rare flags are not scaled up
    rows = np.column_stack([np.ones(len(raw)), (raw - mean) / spread])
    labels = np.concatenate([own.labels for own in sets]).astype(float)
    shares = np.concatenate([w * np.where(y, (1 - wrong) / y.sum(), wrong / (~y).sum()) for _, y, w in sets])
    shares /= shares.sum()

    def loss(weights: Values) -> tuple[float, Values]:
        odds, penalised = rows @ weights, np.concatenate([[0], weights[1:]])
        value = shares @ np.logaddexp(0, (1 - 2 * labels) * odds) + _PENALTY * penalised @ penalised
        return float(value), rows.T @ (shares * (expit(odds) - labels)) + 2 * _PENALTY * penalised

    bounds = [(None, None)] + [(0, None)] * len(names)
    found = minimize(loss, np.full(len(bounds), 0.1), jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = found[1:] / spread
    return Linear(round(float(found[0] - weights @ mean), 4), dict(zip(names, weights.round(4).tolist(), strict=True)))
