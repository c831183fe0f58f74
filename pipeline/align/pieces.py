"""BERTScore (Zhang et al. 2020): every word piece takes its best match, with no idf."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from summlens.pipeline.align.similarity import similarity_blocks
from summlens.pipeline.text.text import Floats, Ints


class PieceVectors(Protocol):
    @property
    def offsets(self) -> Ints: ...
    @property
    def pieces(self) -> Floats: ...
    @property
    def markers(self) -> Floats: ...


@dataclass(frozen=True, eq=False)
class PieceAlignment:
    best: Floats  # for each piece of the summary
    target_best: Floats
    baseline: tuple[float, float, float] | None

    def score(self, which: int, *, rescaled: bool) -> float | None:
        """`which` is 0, 1 or 2: precision, recall or F."""
        p, r = float(self.best.mean()), float(self.target_best.mean())
        raw = (p, r, 2 * p * r / (p + r))[which]
        if not rescaled:
            return raw
        return (raw - self.baseline[which]) / (1 - self.baseline[which]) if self.baseline else None


def align_pieces(
    summary: PieceVectors, target: PieceVectors, baseline: tuple[float, float, float] | None
) -> PieceAlignment:
    return PieceAlignment(_best(summary, target), _best(target, summary), baseline)


def _best(own: PieceVectors, other: PieceVectors) -> Floats:
    """The start and end markers count for nothing themselves, but can be another piece's best match."""
    best: Floats = np.concatenate([block.max(axis=1) for block in similarity_blocks(own.pieces, other.pieces)])
    return best.clip((own.pieces @ other.markers.T).max(axis=1, initial=-1), 1)
