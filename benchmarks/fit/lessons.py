"""What an adapter is trained on: labelled claims, each with the passage that scoring would give it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from benchmarks.fit.sets import Sets, is_written
from benchmarks.labelled import Document, Labelled, Span
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import ENCODER
from summlens.pipeline.support.checking import pair_for
from summlens.pipeline.support.claims import find_claims
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import Floats, Text

# How often a set's supported and its unsupported claims are shown, on average: in all, about an hour of two cores.
_SHOWN = {
    "read": (0.055, 0.3),
    "llm_news": (0.18, 1.45),
    "ragtruth": (0.22, 1.45),
    "llm_passages": (0.015, 0.2),
    "fib_xsum": (0.4, 0.04),
    "bump": (0.1, 0.1),
    "diasumfact": (0.4, 0.4),
}
_TWINS_SHOWN = 0.13
_MAX_CLAIM = 80  # tokens


@dataclass(frozen=True)
class Example:
    passage: str
    claim: str
    supported: bool
    spans: Sequence[Span] | None  # in `claim`, where they are known


Lesson = list[Example]  # one claim, or twins. Twins go into one step, so that what they share cancels out.


def make_lessons(sets: Sets) -> list[Lesson]:
    maker, chance, lessons = _Maker(), random.Random(0), list[Lesson]()
    for name, documents in sets.items():
        for lesson, times in chain.from_iterable(maker.lessons(name, document) for document in documents):
            lessons += [lesson] * int(times + chance.random())
    return lessons


class _Maker:
    def __init__(self) -> None:
        self._analyse, self._encoder = Analyser(), Encoder(find_checkpoint(ENCODER))

    def lessons(self, name: str, document: Document) -> Iterator[tuple[Lesson, float]]:
        """Each with how often it is shown."""
        if (text := self._analyse(document.text)) is None:
            return
        source, twins, alone = Source(text, self._vectors(text)), dict[str, list[Example]](), dict[str, Example]()
        for own in document.summaries:
            if is_written(own):
                twins.setdefault(own.system.split()[1], []).extend(self._examples(own, source))
            else:
                alone |= {example.claim: example for example in self._examples(own, source)}
        yield from ((examples, _TWINS_SHOWN) for examples in twins.values())
        yield from (([own], _SHOWN[name][not own.supported]) for own in alone.values())

    def _vectors(self, text: Text) -> Floats:
        sentences = self._encoder.words([text.tokens[s] for s in text.sentences])
        return np.concatenate([vectors.contextual for vectors in sentences])[text.content]

    def _examples(self, own: Labelled, source: Source) -> Iterator[Example]:
        """The claims whose label follows from the summary's."""
        text = self._analyse.summary(own.summary, source.text.raw)
        if text is None or not (own.faithful or own.spans or len(text.sentences) == 1):
            return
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
            passage, _ = pair_for(claim, source)
            if own.faithful or spans:
                yield Example(passage, wording.text, not spans, spans)
            elif len(text.sentences) == 1:
                yield Example(passage, wording.text, False, None)
