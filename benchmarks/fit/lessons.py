"""What the adapters are trained on: passages, each with labelled claims."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.fit.edits import Material, falsify
from benchmarks.fit.sets import Sets
from benchmarks.labelled import Document, Labelled, Span
from summlens.pipeline.align.facts import name_facts, quantity_facts
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.models.deberta import MAX_CLAIMS
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import ENCODER
from summlens.pipeline.support.evidence import Source
from summlens.pipeline.support.wording import reword
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import Floats, Text

# For each set: the most documents, and the most words in one. Short ones teach more in the same time.
_TAKEN = {
    "written": (1000, 1000),
    "llm_news": (100, 2000),
    "llm_passages": (80, 260),
    "fib_xsum": (220, 260),
    "xsumfaith": (100, 260),
    "bump": (70, 450),
    "diasumfact": (100, 300),
    "factcg": (150, 150),
    "xsum_llms": (130, 220),
    "cnndm_llms": (70, 280),
    "dialogsum": (100, 200),
}
_TWINNED = {"written", "bump", "xsum_llms", "cnndm_llms", "dialogsum"}
_WHOLE = 340  # tokens
_MAX_CLAIM = 70  # tokens
_LIKELY = 0.9  # the label of a sentence that nobody judged, with no name or number that its source lacks


@dataclass(frozen=True)
class Example:
    claim: str
    supported: float
    spans: Sequence[Span] | None  # in `claim`, where they are known


@dataclass(frozen=True)
class Lesson:
    kind: str
    passage: str
    examples: list[Example]


def make_lessons(sets: Sets) -> list[Lesson]:
    maker, lessons = _Maker(), list[Lesson]()
    for name, (count, words) in _TAKEN.items():
        short = [document for document in sets[name] if len(document.text.split()) <= words]
        taken = random.Random(name).sample(short, min(count, len(short)))
        for i, document in enumerate(taken):
            lessons += maker.lessons(name, document, taken[i - 1])
    return lessons


class _Maker:
    def __init__(self) -> None:
        self._analyse, self._encoder = Analyser(), Encoder(find_checkpoint(ENCODER))

    def lessons(self, kind: str, document: Document, stranger: Document) -> Iterator[Lesson]:
        chance = random.Random(document.key)
        if (source := self._analyse(document.text)) is None:
            return
        if document.summaries[0].faithful is None:
            examples = list(self._edited(source, document, stranger, chance))
        else:
            examples = self._balanced(kind, document, chance)
        if len(source.tokens) <= _WHOLE and kind != "llm_news":
            whole = Source(source, np.empty(0, np.float32)).whole
            yield from (Lesson(kind, whole, own) for own in _dealt(examples, 2 if kind in _TWINNED else 1, chance))
            return
        long = Source(source, self._vectors(source))
        found = [(long.evidence(self._vectors(text)), e) for e in examples if (text := self._analyse.summary(e.claim))]
        # Claims on neighbouring sentences share a short passage.
        found.sort(key=lambda pair: pair[0].sentences[0] + chance.uniform(0, 5))
        for at in range(0, len(found), MAX_CLAIMS):
            evidence, own = zip(*found[at : at + MAX_CLAIMS], strict=True)
            yield Lesson(kind, long.passage(evidence, min(_WHOLE, 115 + 55 * len(own))), list(own))

    def _vectors(self, text: Text) -> Floats:
        sentences = self._encoder.words([text.tokens[s] for s in text.sentences])
        return np.concatenate([vectors.contextual for vectors in sentences])[text.content]

    def _balanced(self, kind: str, document: Document, chance: random.Random) -> list[Example]:
        """Of either label, no more than a few times as many as of the other."""
        examples = list({e.claim: e for own in document.summaries for e in self._examples(own)}.values())
        right, wrong = ([e for e in examples if bool(e.supported) == label] for label in (True, False))
        if kind in _TWINNED:
            return examples[-2 * MAX_CLAIMS + len(examples) % 2 :]
        if kind == "llm_news":  # real errors are scarce, so each is shown twice
            return chance.sample(right, min(25 + 3 * len(wrong), len(right))) + 2 * wrong
        right = chance.sample(right, min(10, len(right)))
        return right + chance.sample(wrong, min(len(right) + 1, 6, len(wrong)))

    def _examples(self, own: Labelled) -> Iterator[Example]:
        """The sentences whose label follows from the summary's."""
        if (text := self._analyse.summary(own.summary)) is None:
            return
        for sentence in text.sentences:
            wording = reword(text, sentence)
            places = zip(wording.starts, text.starts[sentence].tolist(), text.ends[sentence].tolist(), strict=True)
            spans = [
                Span(at, at + end - start, span.contradicts)
                for at, start, end in places
                for span in own.spans or []
                if span.start < end and start < span.end
            ]
            if len(wording.starts) > _MAX_CLAIM:
                continue
            if own.faithful or spans:
                yield Example(wording.text, float(not spans), spans)
            elif len(text.sentences) == 1:
                yield Example(wording.text, 0, None)

    def _edited(self, source: Text, document: Document, stranger: Document, chance: random.Random) -> Iterator[Example]:
        """From an unlabelled document: sentences that are very likely supported, and edits that make them false."""
        written = [
            replace(example, supported=_LIKELY)
            for own in document.summaries
            if own.system in ("gpt4", "gpt35", "claude") or source.raw.startswith("#Person")
            for example in self._examples(replace(own, faithful=True))
            if (claim := self._analyse.summary(example.claim)) and not _has_novel_fact(claim, source)
        ]
        copied = [Example(claim, 1, []) for claim in _copies(source)]
        other = self._analyse.summary(chance.choice(stranger.summaries).summary)
        for example in chance.sample(written, min(5, len(written))) + chance.sample(copied, min(2, len(copied))):
            yield example
            claim = self._analyse.summary(example.claim)
            if claim and other and (edit := falsify(Material(claim, source, other, chance))):
                yield Example(edit.text, 0, [Span(*span, edit.contradicts) for span in edit.spans])
        if other and chance.random() < 0.3:
            unrelated = reword(other, other.sentences[0]).text
            yield Example(unrelated, 0, [Span(0, len(unrelated), False)])


def _dealt(examples: list[Example], fewest: int, chance: random.Random) -> list[list[Example]]:
    """Neighbours, which may be twins, go to different lessons, and at random: one label must not tell another."""
    hands: list[list[Example]] = [[] for _ in range(max(fewest, -(-len(examples) // MAX_CLAIMS)))]
    for at in range(0, len(examples), len(hands)):
        for hand, example in zip(chance.sample(hands, len(hands)), examples[at:], strict=False):
            hand.append(example)
    return [chance.sample(hand, len(hand)) for hand in hands if hand]


def _has_novel_fact(claim: Text, source: Text) -> bool:
    names = name_facts(claim, source, LexicalAlignment(claim, source).is_novel) or []
    return any(fact.novel for fact in [*names, *quantity_facts(claim, source)])


def _copies(source: Text) -> list[str]:
    """Sentences of the source, whole or without their last clause, as extractive systems write them."""
    joints = {"after", "because", "while", "but", "when", "before", "."}
    return [
        reword(source, slice(s.start, i)).text
        for s in source.sentences
        if not {'"', "“", ":"} & set(source.tokens[s]) and source.lower[s.start] not in joints | {"if"}
        for i in range(s.start + 7, min(s.stop, s.start + 30))
        if source.lower[i] in joints and source.is_word[i - 1]
    ]
