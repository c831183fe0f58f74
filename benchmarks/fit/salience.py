"""Fits which words of a source matter, to where references take their words from. It needs no labels.

python -m benchmarks.fit.salience DATA
"""

import json
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from benchmarks.labelled import Document, Seen, read_documents
from summlens import Scorer
from summlens.pipeline.align.similarity import closeness
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.metrics.findings import Encoded
from summlens.pipeline.metrics.salience import COEFFICIENTS, salience_features
from summlens.pipeline.text.analyser import Analyser

FITTED_ON = {"cnndm_llms": 240, "xsum_llms": 180}  # the first so many articles of each
_SHARPNESS = 20  # a reference's word is shared between its best matches by a softmax of the cosines times this
_SHRINKING = 0.75  # toward equal weights, which serve better on other kinds of text than those fitted on

Values = NDArray[np.float64]


def main(data: Path) -> None:
    reported = Seen(read_documents(data / "content" / "realsumm.jsonl"))
    documents = [
        document
        for name, count in FITTED_ON.items()
        for document in list(read_documents(data / "plain" / f"{name}.jsonl", unlabelled=True))[:count]
        if document not in reported
    ]
    scorer, analyse = Scorer("fast"), Analyser()
    cases = [case for document in documents if (case := _case(scorer, analyse, document))]
    COEFFICIENTS.write_text(json.dumps(fit(cases), indent=1) + "\n", encoding="utf-8")
    print(f"Fitted on {len(cases)} articles: {COEFFICIENTS.read_text(encoding='utf-8')}")


def _case(scorer: Scorer, analyse: Analyser, document: Document) -> tuple[dict[str, Values], Values] | None:
    """The features of a source's words, and the share of the reference that comes from each."""
    written = next(own.summary for own in document.summaries if own.system == REFERENCE)
    texts = analyse(document.text), analyse.summary(written, document.text)
    if not (texts[0] and texts[1] and scorer.models):
        return None
    source, reference = Encoded(texts[0]), Encoded(texts[1])
    scorer.models.encode([source], [reference])
    assert source.vectors is not None and reference.vectors is not None
    cosines = reference.vectors @ source.vectors.T
    shares = closeness(cosines.max(axis=1), 0.3, 0.8) @ softmax(_SHARPNESS * cosines, axis=1) / len(cosines)
    features = salience_features(source.text, source.vectors)
    return {name: values.astype(float) for name, values in features.items()}, shares


def fit(cases: list[tuple[dict[str, Values], Values]]) -> dict[str, float]:
    """A softmax over each source's words, by maximum likelihood."""
    names = list(cases[0][0])
    tables = [(np.array(list(features.values())), shares) for features, shares in cases]

    def loss(weights: Values) -> float:
        return -float(sum(shares @ log_softmax(weights @ table) for table, shares in tables))

    weights = _SHRINKING * minimize(loss, np.zeros(len(names))).x
    return dict(zip(names, weights.round(3).tolist(), strict=True))


if __name__ == "__main__":
    typer.run(main)
