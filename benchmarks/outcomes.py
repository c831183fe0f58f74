"""Labelled summaries, scored; and the same judged again under coefficients that were fitted without them."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.fit.coefficients import Bags, fit_linear
from benchmarks.labelled import Document
from summlens.pipeline.example import Example
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.scorer import Scorer
from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.signals import Features
from summlens.pipeline.support.verdicts import Support, judge
from summlens.pipeline.text.text import Bools


@dataclass(frozen=True)
class Outcome:
    document: str  # its key
    system: str
    faithful: bool
    faithful_words: Bools | None
    lexical: float
    similarity: float
    support: Support

    @property
    def semantic(self) -> float:
        return self.support.semantic

    def under(self, calibration: Calibration) -> "Outcome":
        return replace(self, support=judge(self.support.signals, calibration))


def score_documents(scorer: Scorer, documents: Iterable[Document]) -> list[Outcome]:
    """Summaries that get no `semantic` (they are empty, or not English) are left out."""

    def score(document: Document) -> list[Outcome]:
        summaries: dict[str, str | None] = {labelled.system: labelled.summary for labelled in document.summaries}
        [found] = scorer([Example(0, "", document.text, summaries, [], {})])
        outcomes = []
        for labelled, findings in zip(document.summaries, found, strict=True):
            if findings.support and findings.summary:
                text = findings.summary.text
                right = np.ones(len(text.tokens), bool)
                for start, end in labelled.spans or []:
                    right[text.tokens_in(start, end)] = False
                words = None if labelled.spans is None else right[text.words]
                lexical, similarity = (METRICS[name].measure(findings) or 0 for name in ("lexical", "similarity"))
                label = bool(labelled.faithful)
                outcomes.append(
                    Outcome(document.key, labelled.system, label, words, lexical, similarity, findings.support)
                )
        return outcomes

    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        return [outcome for outcomes in pool.map(score, documents) for outcome in outcomes]


def fit(sets: Iterable[Sequence[Outcome]]) -> Calibration:
    """Claims that are quoted whole get full support whatever the coefficients, so they take no part."""
    claims, words = [], []
    for outcomes in sets:
        checked = [(o, o.support.signals) for o in outcomes if not o.support.signals.quoted.all()]
        features = _joined([(signals.claims, ~signals.quoted) for _, signals in checked])
        claims.append(Bags(features, [int((~s.quoted).sum()) for _, s in checked], [o.faithful for o, _ in checked]))
        marked = [
            (o.faithful_words, s.words, ~s.quoted[s.claim_of_word]) for o, s in checked if o.faithful_words is not None
        ]
        if marked:
            labels = np.concatenate([right[kept] for right, _, kept in marked]).tolist()
            words.append(Bags(_joined([(own, kept) for _, own, kept in marked]), [1] * len(labels), labels))
    return Calibration(fit_linear(claims), fit_linear(words), {})


def fit_without(sets: dict[str, list[Outcome]], judged: Sequence[Outcome]) -> Calibration:
    """Fitted without the documents of `judged`, and without any set that is mostly made of them."""
    documents = {outcome.document for outcome in judged}
    rests = [([o for o in outcomes if o.document not in documents], len(outcomes)) for outcomes in sets.values()]
    return fit(rest for rest, size in rests if len(rest) > size / 2)


def _joined(parts: Sequence[tuple[Features, Bools]]) -> Features:
    return {name: np.concatenate([features[name][kept] for features, kept in parts]) for name in parts[0][0]}
