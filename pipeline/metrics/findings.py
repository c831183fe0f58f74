"""All that is known of one summary. The metrics and the stored highlights are both read from this."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from summlens.pipeline.align.facts import Fact, name_facts, quantity_facts
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.align.pieces import PieceAlignment, PieceVectors, align_pieces
from summlens.pipeline.align.runs import SharedRuns
from summlens.pipeline.align.similarity import SemanticAlignment, align
from summlens.pipeline.metrics.completeness import Conveyed
from summlens.pipeline.metrics.recall import Recalled
from summlens.pipeline.metrics.rouge import RougeText
from summlens.pipeline.models.bertscore import Baseline
from summlens.pipeline.support.verdicts import Support
from summlens.pipeline.text.text import Bools, Floats, Text

_ENOUGH_WORDS, _FEW_SHARED, _OTHER_TOPIC = 5, 0.15, 0.25


@dataclass(frozen=True)
class Baselines:
    """What unrelated texts get, and so what is rescaled to 0."""

    matches: float = 0
    bertscore: Baseline | None = None


@dataclass(eq=False)
class Encoded:
    """A text with whatever the models made of it. One serves every system that shares the text."""

    text: Text
    foreign: bool = False  # not English, in a run whose models know only English
    vectors: Floats | None = None  # of content words: for evidence and support
    match_vectors: Floats | None = None  # the same, or the paper model's: for matches and `similarity`
    static: Floats | None = None  # of content words
    token_vectors: Floats | None = None  # static, of every token of a summary: for ROUGE-WE
    pieces: PieceVectors | None = None
    salience: Floats | None = None  # of a source's content words

    @cached_property
    def rouge(self) -> RougeText:
        return RougeText.of(self.text)


@dataclass(frozen=True, eq=False)
class Comparison:
    """A summary against its source, or against a reference."""

    summary: Encoded
    target: Encoded
    baselines: Baselines = field(default_factory=Baselines)

    @cached_property
    def lexical(self) -> LexicalAlignment:
        return LexicalAlignment(self.summary.text, self.target.text)

    @cached_property
    def contextual(self) -> SemanticAlignment | None:
        own, theirs = self.summary.match_vectors, self.target.match_vectors
        if own is None or theirs is None:
            return None
        return align(self.summary.text, own, self.target.text, theirs, self.baselines.matches)

    @cached_property
    def static(self) -> SemanticAlignment | None:
        summary, target = self.summary, self.target
        if summary.static is None or target.static is None:
            return None
        return align(summary.text, summary.static, target.text, target.static)

    @cached_property
    def pieces(self) -> PieceAlignment | None:
        own, theirs = self.summary.pieces, self.target.pieces
        return align_pieces(own, theirs, self.baselines.bertscore) if own and theirs else None

    @cached_property
    def token_runs(self) -> SharedRuns:
        return SharedRuns(self.summary.text.lower, self.target.text.lower)

    @cached_property
    def fragments(self) -> list[int]:
        return self.token_runs.fragments()

    @cached_property
    def quantities(self) -> list[Fact]:
        return quantity_facts(self.summary.text, self.target.text)

    @cached_property
    def names(self) -> list[Fact] | None:
        return name_facts(self.summary.text, self.target.text, self.lexical.is_novel)

    @cached_property
    def facts(self) -> list[Fact]:
        return [*self.quantities, *(self.names or [])]

    @property
    def seems_unrelated(self) -> bool:
        """Few shared words, and where there are vectors, another topic too."""
        content = self.summary.text.content
        if len(content) < _ENOUGH_WORDS:
            return False
        shared = 1 - self.lexical.is_novel[content].mean()
        if self.summary.vectors is None or self.target.vectors is None:
            return bool(shared <= _FEW_SHARED)
        own, theirs = self.summary.vectors.mean(axis=0), self.target.vectors.mean(axis=0)
        return bool(
            shared <= 2 * _FEW_SHARED and own @ theirs < _OTHER_TOPIC * np.sqrt((own @ own) * (theirs @ theirs))
        )

    @cached_property
    def is_novel(self) -> Bools:
        """For each token: the target has it in no form. "Twelve" is not novel beside "12"."""
        novel = self.lexical.is_novel.copy()
        for fact in self.facts:
            novel[fact.tokens] = fact.novel & self.summary.text.is_word[fact.tokens]
        return novel


@dataclass(eq=False)
class Findings:
    system: str
    raw: str | None
    summary: Encoded | None
    source: Comparison | None
    references: dict[int, Comparison]  # by their place among the example's references
    flags: list[str]
    support: Support | None = None
    conveyed: Conveyed | None = None
    recalled: dict[int, list[Recalled]] = field(default_factory=dict)  # like `references`
