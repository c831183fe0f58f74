"""From signals to support: of each word, of each claim, and of the summary, which is that of its weakest claim."""

from dataclasses import dataclass

import numpy as np

from summlens.pipeline.support.calibration import Calibration
from summlens.pipeline.support.signals import Signals, Values
from summlens.pipeline.text.text import Bools

SUPPORTED, CONTRADICTED, ABSENT = "supported", "contradicted", "absent"

# A checker calls any two unrelated sentences a contradiction, so it is believed only if they speak of the same thing.
_COVERED = 0.6
_CONTRADICTS = 0.7
_MOST_EXCUSED = 3.0  # log-odds: however good the other claims are, one that is plainly invented stays flagged
_WRONG, _MARKED = -1.0, -0.4  # log-odds


@dataclass(frozen=True)
class ClaimVerdict:
    tokens: slice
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
    firsts, claim_of = signals.firsts, signals.claim_of_word
    denied = np.array([claim.denied for claim in signals.claims])
    conflicts = np.logical_or.reduceat(signals.conflicts, firsts) | denied
    unhedged = np.isin(signals.tokens, [claim.unhedged for claim in signals.claims if claim.unhedged is not None])
    wrong = signals.conflicts | unhedged | (denied[claim_of] & signals.is_content)
    odds = _overruled(_claim_odds(signals, calibration), np.logical_or.reduceat(wrong, firsts), signals.quoted)
    words = _overruled(calibration.words(signals.word_features()), wrong, signals.quoted[claim_of])
    # A flag needs a reason: the words of a flagged claim sink together until the weakest of them is marked.
    excess = np.where(odds < 0, np.minimum.reduceat(words, firsts) - _MARKED, 0).clip(0)

    says_so = signals.consensus.contradiction > _CONTRADICTS
    contradicted = conflicts | (says_so & (signals.covered >= _COVERED))
    verdicts = np.where(odds >= 0, SUPPORTED, np.where(contradicted, CONTRADICTED, ABSENT)).tolist()
    claims = [
        ClaimVerdict(claim.tokens, support, verdict, claim.evidence.sentences)
        for claim, support, verdict in zip(signals.claims, _probability(odds).tolist(), verdicts, strict=True)
    ]
    return Support(claims, _probability(words - excess[claim_of]), signals)


def _claim_odds(signals: Signals, calibration: Calibration) -> Values:
    """The weakest claim gets the summary's log-odds, and the others keep their distance from it."""
    features = signals.summary_features()
    shift = np.minimum(calibration.summary(features) - features["weakest_claim"], _MOST_EXCUSED)
    return np.asarray(signals.claim_odds + shift)


def _overruled(odds: Values, wrong: Bools, quoted: Bools) -> Values:
    return np.where(quoted, np.inf, np.where(wrong, np.minimum(odds, _WRONG), odds))


def _probability(odds: Values) -> Values:
    return np.asarray(1 / (1 + np.exp(-odds)))
