"""What the adapter is trained on: labelled claims, each with the passage that scoring would give it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmarks.fit.sets import Sets, is_written
from benchmarks.labelled import Document, Labelled, Span
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import ENCODER
from summlens.pipeline.support.checking import pair_for
from summlens.pipeline.support.claims import find_claims
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import Floats, Text

# For each set: the most documents, and the most words in one.
_TAKEN = {
    "read": (1000, 2000),
    "written": (1000, 1000),
    "llm_news": (100, 2000),
    "llm_passages": (110, 400),
    "fib_xsum": (200, 350),
    "xsumfaith": (50, 300),
    "bump": (40, 500),
    "diasumfact": (100, 300),
}
_MAX_CLAIM = 70  # tokens


@dataclass(frozen=True)
class Example:
    passage: str
    claim: str
    supported: bool
    spans: Sequence[Span] | None  # in `claim`, where they are known
    novelty: float  # the share of its content words that the source lacks


class Lesson(NamedTuple):
    """One claim, or twins. Twins go into one step, so that what they share cancels out."""

    kind: str  # its set, and "right", "wrong" or "twins"
    examples: list[Example]


def make_lessons(sets: Sets) -> list[Lesson]:
    maker, lessons = _Maker(), list[Lesson]()
    for name, (count, words) in _TAKEN.items():
        short = [document for document in sets[name] if len(document.text.split()) <= words]
        for document in random.Random(name).sample(short, min(count, len(short))):
            lessons += maker.lessons(name, document)
    return lessons


class _Maker:
    def __init__(self) -> None:
        self._analyse, self._encoder = Analyser(), Encoder(find_checkpoint(ENCODER))

    def lessons(self, name: str, document: Document) -> Iterator[Lesson]:
        if (text := self._analyse(document.text)) is None:
            return
        source, twins, alone = Source(text, self._vectors(text)), dict[str, list[Example]](), dict[str, Example]()
        for own in document.summaries:
            if is_written(own):
                twins.setdefault(own.system.split()[1], []).extend(self._examples(own, source))
            else:
                alone |= {example.claim: example for example in self._examples(own, source)}
        yield from (Lesson(f"{name} twins", examples) for examples in twins.values() if examples)
        yield from (Lesson(f"{name} {'right' if own.supported else 'wrong'}", [own]) for own in alone.values())

    def _vectors(self, text: Text) -> Floats:
        sentences = self._encoder.words([text.tokens[s] for s in text.sentences])
        return np.concatenate([vectors.contextual for vectors in sentences])[text.content]

    def _examples(self, own: Labelled, source: Source) -> Iterator[Example]:
        """The claims whose label follows from the summary's."""
        text = self._analyse.summary(own.summary, source.text.raw)
        if text is None or not (own.faithful or own.spans or len(text.sentences) == 1):
            return
        is_novel = LexicalAlignment(text, source.text).is_novel
        for claim in find_claims(text, self._vectors(text), source):
            wording, tokens = claim.wording, claim.tokens
            if claim.quoted or len(wording.starts) > _MAX_CLAIM:
                continue
            places = zip(wording.starts, text.starts[tokens].tolist(), text.ends[tokens].tolist(), strict=True)
            spans = [
                Span(at, at + end - start, span.contradicts)
                for at, start, end in places
                for span in own.spans or []
                if span.start < end and start < span.end
            ]
            passage, _ = pair_for(claim, source, 0)
            novelty = float(is_novel[tokens][text.is_content[tokens]].mean())
            if own.faithful or spans:
                yield Example(passage, wording.text, not spans, spans, novelty)
            elif len(text.sentences) == 1:
                yield Example(passage, wording.text, False, None, novelty)
