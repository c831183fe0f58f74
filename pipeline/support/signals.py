"""The measurements on which support is judged. Each is signed so that more of it means more support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.align.facts import Fact
from summlens.pipeline.support.claims import Claim
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.text.text import Bools, Ints, Text

if TYPE_CHECKING:
    from summlens.pipeline.models.checker import Judgement

Values = NDArray[np.float64]
Features = dict[str, Values]

_SURE = 6.0  # log-odds beyond this say nothing more
_UNSURE = -0.9  # the log-odds at which the first checker is as often wrong as right
_ENOUGH = 2.0  # log-odds; one claim beyond doubt makes up for no other
_IMAGINED = (1.0, 1.0, 1.0)  # usual claims that join every mean, since that of one or two says little
_USUAL_WORDS = 12  # content words of a claim
_WEIGHTS = (1, 2)  # of the first checker and of the second
_FEW_TOKENS = 60
_CLOSE = 0.55  # a cosine


class Consensus(NamedTuple):
    """The weighted mean of the checkers that were asked."""

    entailment: Values
    contradiction: Values
    weakest_word: Values
    words: Values

    @property
    def odds(self) -> Values:
        return (self.entailment + self.weakest_word) / 2


@dataclass(frozen=True, eq=False)
class Signals:
    claims: Sequence[Claim]
    tokens: Ints  # of the summary's words. The next columns have an entry for each word.
    is_content: Bools
    closeness: Values
    novel_fact: Bools  # part of a name or a number that the source lacks
    conflicts: Bools  # a quantity with another sign or unit than the source's
    ask_both: bool  # the source is a dialogue, which the first checker often misreads, or so short that it costs little
    opinions: tuple[Mapping[int, Judgement], ...] = ()  # each checker's, of the claims that it was asked about

    @classmethod
    def of(cls, summary: Text, claims: Sequence[Claim], facts: Sequence[Fact], source: Source) -> Self:
        closeness = np.ones(len(summary.tokens))
        closeness[summary.content] = np.concatenate([claim.evidence.closeness for claim in claims])
        novel_fact, conflicts = np.zeros((2, len(summary.tokens)), bool)
        for fact in facts:
            novel_fact[fact.tokens], conflicts[fact.tokens] = fact.novel, fact.conflicts
        ask_both = source.is_dialogue or len(source.text.tokens) <= _FEW_TOKENS
        words = summary.words
        return cls(
            claims, words, summary.is_content[words], closeness[words], novel_fact[words], conflicts[words], ask_both
        )

    def with_opinion(self, judgements: Mapping[int, Judgement]) -> Self:
        return replace(self, opinions=(*self.opinions, judgements))

    @property
    def checked(self) -> list[int]:
        return [i for i, claim in enumerate(self.claims) if not claim.quoted]

    def in_doubt(self, doubt: float) -> list[int]:
        """The claims for the second checker: those within so many log-odds of where the first is unsure."""
        return [i for i in self.checked if self.ask_both or abs(self.consensus.odds[i] - _UNSURE) <= doubt]

    @cached_property
    def consensus(self) -> Consensus:
        entailment, contradiction = np.full(len(self.claims), _SURE), np.zeros(len(self.claims))
        weakest, tokens = np.full(len(self.claims), _SURE), np.full(self.claims[-1].tokens.stop, _SURE)
        for i in self.checked:
            own = [opinion[i] for opinion in self.opinions if i in opinion]
            mean = partial(np.average, axis=0, weights=_WEIGHTS[: len(own)])
            by_token = np.array([_by_token(self.claims[i], judgement) for judgement in own])
            entailment[i] = mean(np.clip([judgement.entailment for judgement in own], -_SURE, _SURE))
            contradiction[i] = mean([judgement.contradiction for judgement in own])
            weakest[i], tokens[self.claims[i].tokens] = mean(by_token.min(axis=1)), mean(by_token)
        return Consensus(entailment, contradiction, weakest, tokens[self.tokens])

    @property
    def quoted(self) -> Bools:
        return np.array([claim.quoted for claim in self.claims])

    @property
    def firsts(self) -> Ints:
        """Each claim's first word."""
        return self.tokens.searchsorted([claim.tokens.start for claim in self.claims])

    @property
    def claim_of_word(self) -> Ints:
        return np.arange(len(self.claims)).repeat(np.diff(self.firsts, append=len(self.tokens)))

    @property
    def covered(self) -> Values:
        """The share of each claim's content words that have a close match in its evidence."""
        return np.array([np.mean(claim.evidence.closeness > _CLOSE) for claim in self.claims])

    @cached_property
    def claim_odds(self) -> Values:
        """The checkers' log-odds. They doubt a long sentence that fuses several more often than it deserves."""
        if not any(len(judgement.piece_ends) for judgement in self.opinions[0].values()):
            return self.consensus.entailment  # a checker without an adapter is taken at its word
        content = np.add.reduceat(self.is_content.astype(float), self.firsts)
        return np.asarray(self.consensus.odds + np.log(content / _USUAL_WORDS).clip(0) / 2)

    def summary_features(self) -> Features:
        """Errors come in company, and false alarms alone, so the mean of the claims tells more than the weakest."""
        odds = list({self.claims[i].wording.text: self.claim_odds[i] for i in self.checked}.values())
        return {
            "weakest_claim": np.array([min(odds, default=_SURE)]),
            "all_claims": np.array([np.minimum([*odds, *_IMAGINED], _ENOUGH).mean()]),
            "known_facts": -np.array([self.novel_fact.any()], float),
        }

    def word_features(self) -> Features:
        return {
            "checker": self.consensus.words,
            "entailment": self.consensus.entailment[self.claim_of_word],
            "closeness": self.closeness,
            "known_fact": -self.novel_fact.astype(float),
        }


def _by_token(claim: Claim, judgement: Judgement) -> Values:
    """A token is as well supported as its weakest piece."""
    tokens = np.full(len(claim.wording.starts), _SURE)
    owners = np.searchsorted(claim.wording.starts, judgement.piece_ends) - 1
    np.minimum.at(tokens, owners.clip(0), judgement.piece_support)
    return tokens.clip(-_SURE)
