"""Labelled summaries, scored."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.labelled import Document, Labelled
from summlens.pipeline.basics.example import Example
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.metrics.findings import Findings
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.verdicts import Support, judge
from summlens.pipeline.text.text import Bools


@dataclass(frozen=True)
class Outcome:
    document: str  # its key
    label: Labelled
    faithful_words: Bools | None
    lexical: float
    similarity: float
    support: Support

    @property
    def semantic(self) -> float:
        return self.support.semantic

    @property
    def faithful(self) -> bool:
        return self.label.faithful is not False

    def under(self, calibration: Calibration, doubt: float | None) -> Outcome:
        """As a quicker preset would have judged it. Without `doubt`, that is by the first checker alone."""
        first, *others = self.support.signals.opinions
        signals = replace(self.support.signals, opinions=(first,))
        if doubt is not None:
            signals = signals.with_opinion({i: others[0][i] for i in signals.in_doubt(doubt)})
        return replace(self, support=judge(signals, calibration))


def score_documents(scorer: Scorer, documents: Iterable[Document]) -> list[Outcome]:
    """Summaries that get no `semantic` (they are empty, refusals, or not English) are left out."""

    def score(document: Document) -> list[Outcome]:
        [found] = scorer.examine(
            [Example(0, "", document.text, {own.system: own.summary for own in document.summaries}, [], {})]
        )
        return [_outcome(document, *pair) for pair in zip(document.summaries, found, strict=True) if pair[1].support]

    with threadpool_limits(1), ThreadPoolExecutor(2) as pool:
        return [outcome for outcomes in pool.map(score, documents) for outcome in outcomes]


def _outcome(document: Document, label: Labelled, findings: Findings) -> Outcome:
    assert findings.summary and findings.support
    text = findings.summary.text
    right = np.ones(len(text.tokens), bool)
    for span in label.spans or []:
        right[text.tokens_in(span.start, span.end)] = False
    lexical, similarity = (METRICS[name].measure(findings) or 0 for name in ("lexical", "similarity"))
    words = None if label.spans is None else right[text.words]
    return Outcome(document.key, label, words, lexical, similarity, findings.support)
