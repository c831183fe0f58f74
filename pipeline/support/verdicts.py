"""From signals to support: of each word, of each claim, and of the summary, which is that of its weakest claim."""

from dataclasses import dataclass

import numpy as np

from summlens.pipeline.quadrants import LINE
from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.signals import Signals, Values

SUPPORTED, CONTRADICTED, ABSENT = "supported", "contradicted", "absent"

# A checker calls any two unrelated sentences a contradiction, so it is believed only if they speak of the same thing.
_COVERED = 0.6


@dataclass(frozen=True)
class ClaimVerdict:
    support: float
    verdict: str
    evidence: list[int]  # sentences of the source, the most useful first


@dataclass(frozen=True, eq=False)
class Support:
    claims: list[ClaimVerdict]
    words: Values
    signals: Signals

    @property
    def semantic(self) -> float:
        return min(claim.support for claim in self.claims)


def judge(signals: Signals, calibration: Calibration) -> Support:
    supports = np.where(signals.quoted, 1.0, calibration.claims(signals.claims))
    contradicted = (signals.contradiction > 0.5) & (signals.covered >= _COVERED)
    verdicts = np.where(supports >= LINE, SUPPORTED, np.where(contradicted, CONTRADICTED, ABSENT))
    claims = list(map(ClaimVerdict, supports.tolist(), verdicts.tolist(), signals.evidence))
    words = np.where(signals.quoted[signals.claim_of_word], 1.0, calibration.words(signals.words))
    return Support(claims, words, signals)
