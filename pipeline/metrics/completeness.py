"""How much of what matters in a source a summary conveys."""

import math
from dataclasses import dataclass

import numpy as np

from summlens.pipeline.align.similarity import closeness, similarity_blocks
from summlens.pipeline.text.text import Bools, Floats, Ints, Text

_FAR, _NEAR = 0.1, 0.6  # the cosines at which a source word gets no credit, and all of it
# A copied word brings its context along, and so has higher cosines than the same word in new wording. This factor makes
# up for that. Without it, a source's opening outscores most summaries that say more.
_REWORDED = 1.3
_CHANCE, _SCORE_AT_CHANCE = 0.3, 0.1  # the credit that a summary of another source gets, and its score
_MAX_KEY_SENTENCES = 12


@dataclass(frozen=True, eq=False)
class Conveyed:
    """Arrays have an entry for each content word of the source."""

    source: Text
    salience: Floats
    credit: Floats

    @property
    def completeness(self) -> float:
        """Credit that chance could give is squeezed and not cut off, so that poor summaries are still told apart."""
        credit = np.average(self.credit.astype(float), weights=self.salience)
        return float(np.interp(credit, [0, _CHANCE, 1], [0, _SCORE_AT_CHANCE, 1]))

    def key_sentences(self) -> tuple[Ints, Floats, Floats]:
        """The sentences that matter most, in order; their shares of the salience; and how far each is conveyed."""
        firsts = self.source.content_firsts
        weights = np.add.reduceat(self.salience, firsts)
        # Here words count alike. The salient ones recur, and a summary has them whichever sentence it conveys.
        credits = np.add.reduceat(self.credit, firsts) / np.diff(firsts, append=len(self.credit))
        count = min(_MAX_KEY_SENTENCES, round(math.sqrt(len(weights))))
        keys = np.sort(np.argsort(-weights, kind="stable")[:count])
        return keys, weights[keys], closeness(credits[keys].astype(np.float32), _CHANCE, 1)


def word_credit(source: Floats, summary: Floats, is_copied: Bools, baseline: float) -> Floats:
    """For each content word of the source, by its best match among the summary's. `baseline` is the encoder's."""
    factors = np.where(is_copied, 1, _REWORDED).astype(np.float32)
    best = [(factors * closeness(block, baseline, 1)).max(axis=1) for block in similarity_blocks(source, summary)]
    return closeness(np.concatenate(best), _FAR, _NEAR)
