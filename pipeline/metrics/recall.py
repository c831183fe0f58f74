"""How far a summary conveys each claim of a reference: the check of support, with the summary as the source."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from summlens.pipeline.align.facts import quantity_facts
from summlens.pipeline.align.similarity import closeness
from summlens.pipeline.support.claims import Claim, find_claims
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.text.text import Floats, Text

if TYPE_CHECKING:
    from summlens.pipeline.models.checker import Judgement, Pair

_FAR, _NEAR = 0.3, 0.8  # the cosines at which a word of the claim counts as missing, and as there
_ROOM, _ROOM_A_TOKEN = 20, 2  # tokens of the summary that the checker reads
_FEW_TOKENS = 40  # of a summary and a claim together: so short a question is always worth asking
_SOFTENING = 2  # of the checker's log-odds: a sentence holds several facts, and is not entailed if one is missing
_CHECKERS_SHARE = 0.25  # in a geometric mean with the words, unless it finds a contradiction
_CONTRADICTED = 0.8
_UNASKED = 0.15  # its usual answer, softened, about a claim that shares little with the summary


class Recalled(NamedTuple):
    """A claim of a reference."""

    tokens: slice
    conveyed: float
    evidence: int  # the summary's sentence that has most of it


@dataclass(frozen=True, eq=False)
class Question:
    claim: Claim
    shared: float  # how much of its content the summary has words for
    pair: Pair | None  # None where the checker is not needed

    def answered(self, answers: Mapping[Pair, Judgement]) -> Recalled:
        """The words tell how much of the claim is there, and the checker whether they say the same."""
        entailed, weight = _UNASKED, _CHECKERS_SHARE
        if self.pair:
            odds, contradiction, *_ = answers[self.pair]
            entailed = _probability(odds / _SOFTENING)
            if _probability(-odds) * contradiction > _CONTRADICTED:
                weight = 1
        conveyed = 1.0 if self.claim.quoted else self.shared ** (1 - _CHECKERS_SHARE) * entailed**weight
        return Recalled(self.claim.tokens, conveyed, self.claim.evidence.sentences[0])


def questions(
    reference: Text, vectors: Floats, summary: Source, least_shared: float, baseline: float
) -> list[Question]:
    """One for each claim of the reference. Vectors are those of its content words, and `baseline` is the encoder's."""
    is_lacking = np.zeros(len(reference.tokens), bool)
    for fact in quantity_facts(reference, summary.text):  # to an encoder, any two numbers are alike
        is_lacking[fact.tokens] = fact.novel
    found = []
    for claim in find_claims(reference, vectors, summary):
        words = closeness(closeness(claim.evidence.closeness, baseline, 1), _FAR, _NEAR)
        shared = float(np.where(is_lacking[claim.tokens][reference.is_content[claim.tokens]], 0, words).mean())
        size, pair = len(claim.wording.starts), None
        if not claim.quoted and (shared >= least_shared or size + len(summary.text.tokens) <= _FEW_TOKENS):
            passage = summary.passage(claim.evidence, claim.stems, _ROOM + _ROOM_A_TOKEN * size)
            pair = passage, claim.wording.text
        found.append(Question(claim, shared, pair))
    return found


def _probability(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
