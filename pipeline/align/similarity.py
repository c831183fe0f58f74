"""The best matches of each content word, by the cosine of word vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from summlens.pipeline.align.links import MATCH, Records, records
from summlens.pipeline.text.text import Floats, Ints, Text

TOP_K = 5
_BLOCK_CELLS = 4_000_000  # bounds the similarity matrix held at once


@dataclass(frozen=True, eq=False)
class SemanticAlignment:
    """Rows are the summary's content words; `top` indexes the target's, best first."""

    summary: Text
    target: Text
    top: Ints
    top_similarity: Floats
    target_best: Floats  # the best match of each of the target's content words

    @property
    def best(self) -> Floats:
        return self.top_similarity[:, 0]

    def links(self) -> Records:
        words = np.repeat(self.summary.content, self.top.shape[1])
        matches = self.target.content[self.top.ravel()]
        summary, target = self.summary, self.target
        return records(
            MATCH,
            summary.starts[words],
            summary.ends[words],
            target.starts[matches],
            target.ends[matches],
            self.top_similarity.ravel(),
        )


def closeness(cosines: Floats, far: float, near: float) -> Floats:
    """0 up to `far`, 1 from `near` on, and linear between them."""
    return np.clip((cosines - far) / (near - far), 0, 1)


def similarity_blocks(own: Floats, theirs: Floats) -> Iterator[Floats]:
    """The matrix of their products, some rows at a time."""
    step = max(1, _BLOCK_CELLS // len(theirs))
    return (own[first : first + step] @ theirs.T for first in range(0, len(own), step))


def align(
    summary: Text, summary_vectors: Floats, target: Text, target_vectors: Floats, baseline: float = 0.0
) -> SemanticAlignment:
    """Vectors are of unit length, one for each content word. Similarities are rescaled so that `baseline` is 0."""
    k = min(TOP_K, len(target_vectors))
    tops, similarities = [], []
    target_best = np.full(len(target_vectors), -np.inf, np.float32)
    for cosines in similarity_blocks(summary_vectors, target_vectors):
        block = (np.minimum(cosines, 1) - baseline) / (1 - baseline)
        top = np.sort(np.argpartition(-block, k - 1, axis=1)[:, :k], axis=1)
        values = np.take_along_axis(block, top, axis=1)
        order = np.argsort(-values, axis=1, kind="stable")
        tops.append(np.take_along_axis(top, order, axis=1))
        similarities.append(np.take_along_axis(values, order, axis=1))
        np.maximum(target_best, block.max(axis=0), out=target_best)
    return SemanticAlignment(summary, target, np.concatenate(tops), np.concatenate(similarities), target_best)
