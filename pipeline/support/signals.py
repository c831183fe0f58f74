"""The measurements on which support is judged. Each is signed so that more of it means more support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.support.claims import Claim
from summlens.pipeline.text.text import Bools, Ints

if TYPE_CHECKING:
    from summlens.pipeline.findings import Comparison
    from summlens.pipeline.models.checker import Judgement

Values = NDArray[np.float64]
Features = dict[str, Values]

_SURE = 6.0  # log-odds beyond this say nothing more
_USUAL_CLAIMS = 3


@dataclass(frozen=True, eq=False)
class Signals:
    claims: Features
    words: Features
    claim_of_word: Ints
    quoted: Bools
    contradiction: Values
    covered: Values  # the share of each claim's content words that have a close match in its evidence
    evidence: list[list[int]]


def read_signals(
    comparison: "Comparison",
    claims: Sequence[Claim],
    judgements: Mapping[tuple[str, str], Sequence["Judgement"]],
    checkers: int,
) -> Signals:
    summary = comparison.summary.text
    entailment = np.full((checkers, len(claims)), _SURE)
    contradiction = np.zeros(len(claims))
    piece_support = np.full(len(summary.tokens), _SURE)
    for i, claim in enumerate(claims):
        if not claim.quoted:
            verdicts = judgements[claim.pair]
            entailment[:, i] = [verdict.entailment for verdict in verdicts]
            contradiction[i] = np.mean([verdict.contradiction for verdict in verdicts])
            owners = np.searchsorted(claim.wording.starts, verdicts[0].offsets[:, 1]) - 1
            np.minimum.at(piece_support, claim.tokens.start + owners.clip(0), verdicts[0].piece_support)
    entailment = entailment.clip(-_SURE, _SURE)

    closeness = np.ones(len(summary.tokens))
    closeness[summary.content] = np.concatenate([claim.closeness for claim in claims])
    novel = {kind: np.zeros(len(summary.tokens)) for kind in ("name", "number")}
    for fact in comparison.facts:
        novel["name" if fact.kind == "name" else "number"][fact.tokens] = fact.novel
    words, claim_of = summary.words, summary.sentence_of[summary.words]
    firsts = words.searchsorted(summary.bounds[:-1])
    word_features = {
        "checker": piece_support[words].clip(-_SURE, _SURE),
        "entailment": entailment.mean(axis=0)[claim_of],
        "closeness": closeness[words],
        "known_name": -novel["name"][words],
        "known_number": -novel["number"][words],
    }
    # Every claim is a chance of a false alarm, so beyond the usual number, the odds grow in step with their count.
    allowed = entailment + np.log(max(1, len(claims) / _USUAL_CLAIMS))
    claim_features = {
        **{f"entailment_{i + 1}": odds for i, odds in enumerate(allowed)},
        "doubt": np.minimum(allowed.mean(axis=0), 0),  # odds against a claim say more than the same odds for it
        "farthest_words": np.array([np.sort(claim.closeness)[:3].mean() for claim in claims], float),
        "known_names": np.minimum.reduceat(word_features["known_name"], firsts),
        "known_numbers": np.minimum.reduceat(word_features["known_number"], firsts),
    }
    covered = np.array([np.mean(claim.closeness > 0.55) for claim in claims])
    quoted = np.array([claim.quoted for claim in claims])
    return Signals(
        claim_features, word_features, claim_of, quoted, contradiction, covered, [c.evidence for c in claims]
    )
