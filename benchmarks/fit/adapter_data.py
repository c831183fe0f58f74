"""Builds the adapter's training examples.

    python -m benchmarks.fit.adapter_data DATA_FOLDER EN_CORE_WEB_MD_FOLDER EXAMPLES.jsonl

They come from people's labels in `labelled-extra`, from real summaries in `plain` labelled by a larger checker, and
from edits of those. No document of `labelled` is used, and nothing of the DeFacto family.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits
from transformers import AutoModelForMaskedLM, AutoTokenizer

from benchmarks.fit.clauses import rewrites, role_pairs
from benchmarks.fit.edits import Edit, Material, falsify
from benchmarks.labelled import Document, read_documents
from summlens.pipeline.align.facts import name_facts, quantity_facts
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.models.checker import Checker
from summlens.pipeline.models.checkpoint import find_checkpoint
from summlens.pipeline.models.encoder import Encoder
from summlens.pipeline.presets import ENCODER, LARGER_CHECKER
from summlens.pipeline.support.claims import find_claims
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import Floats, Text

CLAIMS_A_DOCUMENT = {"cnndm_llms": 3, "xsum_llms": 3, "dialogsum": 5}

Spans = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Example:
    kind: str
    passage: str
    claim: str
    supported: float
    spans: Spans | None  # the claim's unsupported characters, where they are known
    contradicts: bool | None = None


@dataclass(frozen=True)
class Encoded:
    text: Text
    vectors: Floats


class Builder:
    def __init__(self) -> None:
        self.analyse = Analyser()
        self.encoder = Encoder(find_checkpoint(ENCODER))
        self.teacher = Checker(find_checkpoint(LARGER_CHECKER))
        self.filler = AutoModelForMaskedLM.from_pretrained("FacebookAI/roberta-base").eval()
        self.filler_tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")

    def encode(self, raw: str) -> Encoded | None:
        if (text := self.analyse(raw)) is None:
            return None
        sentences = self.encoder.words([text.tokens[s] for s in text.sentences])
        return Encoded(text, np.concatenate([vectors.contextual for vectors in sentences])[text.content])

    def examples(self, kind: str, source: Encoded, raw: str, spans: Spans, contradicts: bool | None) -> list[Example]:
        """An example for each claim of a summary whose unsupported characters are `spans`."""
        if (summary := self.encode(raw)) is None:
            return []
        wrong = np.zeros(len(summary.text.tokens), bool)
        for start, end in spans:
            wrong[summary.text.tokens_in(start, end)] = True
        examples = []
        for claim in find_claims(summary.text, summary.vectors, source.text, source.vectors):
            placed = zip(claim.wording.starts, summary.text.tokens[claim.tokens], wrong[claim.tokens], strict=True)
            own = [(start, start + len(token)) for start, token, is_wrong in placed if is_wrong]
            if not claim.quoted:
                why = contradicts if own else None
                examples.append(Example(kind, claim.passage, claim.wording.text, float(not own), own, why))
        return examples

    def labelled(self, name: str, document: Document) -> Iterator[Example]:
        if (source := self.encode(document.text)) is None:
            return
        twin = next((s.summary for s in document.summaries if s.faithful), "")
        for s in document.summaries:
            spans = [] if s.faithful else s.spans if s.spans is not None else self.changes(twin, s.summary)
            found = self.examples(name, source, s.summary, spans, None)
            yield from (example for example in found if s.faithful or not example.supported)

    def changes(self, before: str, after: str) -> Spans:
        old, new = self.analyse(before), self.analyse(after)
        if not old or not new:
            return []
        steps = SequenceMatcher(None, old.word_stems, new.word_stems, autojunk=False).get_opcodes()
        changed = [new.words[max(0, a - (a == b)) : b] for step, _, _, a, b in steps if step != "equal"]
        return [(new.starts[i], new.ends[i]) for words in changed for i in words if new.is_content[words].any()]

    def plain(self, document: Document, stranger: Document, count: int) -> Iterator[Example]:
        chance = random.Random(document.key)
        source, other = self.encode(document.text), self.analyse(chance.choice(stranger.summaries).summary)
        if source is None or other is None:
            return
        texts = [text for s in document.summaries if (text := self.analyse(s.summary))]
        sentences = [text.prose[a:b] for text in texts for a, b in text.sentence_spans if 25 < b - a < 300]
        supported = []
        for sentence in chance.sample(sentences, min(count, len(sentences))):
            for example in self.examples("real", source, sentence, [], None)[:1]:
                judged = self.judged(example, source.text)
                yield judged
                supported += [example.claim] if judged.spans == [] else []
        for shortened in shorten(source.text, chance):
            yield from self.examples("shortened", source, shortened, [], None)
            supported.append(shortened)
        for claim in filter(None, map(self.analyse, supported)):
            if chance.random() < 0.75 and (edit := falsify(Material(claim, source.text, other, chance))):
                yield from self.examples("edited", source, edit.text, edit.spans, edit.contradicts)[:1]
            if chance.random() < 0.2:
                yield from self.withheld(claim, source, chance)
            if chance.random() < 0.3:
                yield from self.refilled(claim, source, chance)

    def parsed(self, document: Doc) -> Iterator[Example]:
        chance = random.Random(document.text)
        for raw, edit in list(role_pairs(document, chance))[:2]:
            if source := self.encode(raw):
                yield from self.examples("roles", source, edit.text, edit.spans, edit.contradicts)[:1]
        if source := self.encode(document.text):
            for edit in rewrites(document, chance):
                yield from self.examples("rewritten", source, edit.text, edit.spans, edit.contradicts)[:1]

    def judged(self, example: Example, source: Text) -> Example:
        """Most such claims are faithful, and the evidence is only part of the source, so the teacher is read kindly."""
        claim = self.analyse(example.claim)
        assert claim
        names = name_facts(claim, source, LexicalAlignment(claim, source).is_novel) or []
        odds = self.teacher([(example.passage, example.claim)])[0].entailment
        if any(fact.novel for fact in [*names, *quantity_facts(claim, source)]):
            return replace(example, supported=float(1 / (1 + np.exp(2 - odds / 2))), spans=None)
        return replace(example, supported=float(1 / (1 + np.exp(-1.5 - odds / 1.5))), spans=[] if odds > 0 else None)

    def withheld(self, claim: Text, source: Encoded, chance: random.Random) -> Iterator[Example]:
        """The claim as it is, against a source without the one sentence that has some of its words."""
        text, own = source.text, {claim.stems[i] for i in claim.content}
        stems = [own & set(text.stems[s]) for s in text.sentences]
        alone = [mine - set().union(*stems[:i], *stems[i + 1 :]) for i, mine in enumerate(stems)]
        if len(stems) < 3 or not (options := [i for i, words in enumerate(alone) if len(words) >= 2]):
            return
        gone = chance.choice(options)
        start, end = text.sentence_spans[gone]
        if rest := self.encode(text.prose[:start] + text.prose[end:]):
            spans = [(claim.starts[i], claim.ends[i]) for i in claim.content if claim.stems[i] in alone[gone]]
            yield from self.examples("withheld", rest, claim.prose, spans, False)[:1]

    def refilled(self, claim: Text, source: Encoded, chance: random.Random) -> Iterator[Example]:
        """One word replaced by a language model's guess. The teacher says whether the meaning survived."""
        i = chance.choice(claim.content.tolist())
        before, after = claim.prose[: claim.starts[i]], claim.prose[claim.ends[i] :]
        tokenizer = self.filler_tokenizer
        ids = torch.tensor([tokenizer.backend_tokenizer.encode(before + tokenizer.mask_token + after).ids])
        with torch.inference_mode():
            guesses = self.filler(ids).logits[ids == tokenizer.mask_token_id][0].topk(12).indices.tolist()
        words = [word for guess in guesses if (word := str(tokenizer.decode([guess])).strip()).isalpha()]
        if not (words := [word for word in words if len(word) > 2 and word.lower()[:4] != claim.lower[i][:4]]):
            return
        word = chance.choice(words)
        edit = Edit(before + word + after, [(len(before), len(before) + len(word))], None)
        for example in self.examples("refilled", source, edit.text, edit.spans, None)[:1]:
            odds = self.teacher([(example.passage, example.claim)])[0].entailment
            supported = float(1 / (1 + np.exp(1 - odds / 1.5)))
            yield replace(example, supported=supported, spans=example.spans if odds < 0 else None)


def shorten(source: Text, chance: random.Random) -> list[str]:
    """A source sentence without its last clause, as extractive systems write them."""
    options = [
        source.prose[source.starts[s.start] : source.ends[i - 1]] + "."
        for s in source.sentences
        if not {'"', "“", ":"} & set(source.tokens[s]) and source.lower[s.start] not in {"if", "when", "after", "while"}
        for i in range(s.start + 9, min(s.stop - 3, s.start + 30))
        if source.lower[i] in {"after", "because", "while", "but", "when", "before"} and source.is_word[i - 1]
    ]
    return chance.sample(options, min(1, len(options)))


def main(data: Path, parser: Path, output: Path) -> None:
    held_out = [*(data / "labelled").glob("*.jsonl"), data / "labelled-extra" / "defacto_train.jsonl"]
    unseen = {document.key for path in held_out for document in read_documents(path)}
    builder, parse = Builder(), spacy.load(parser)
    jobs: list[Iterator[Example]] = []
    for name in ("bump", "xsumfaith"):
        documents = read_documents(data / "labelled-extra" / f"{name}.jsonl")
        jobs += [builder.labelled(name, document) for document in documents if document.key not in unseen]
    for name, count in CLAIMS_A_DOCUMENT.items():
        kept = [d for d in read_documents(data / "plain" / f"{name}.jsonl", unlabelled=True) if d.key not in unseen]
        jobs += [builder.plain(document, kept[i - 1], count) for i, document in enumerate(kept)]
        if name != "dialogsum":
            jobs += map(
                builder.parsed, parse.pipe(" ".join(d.text.split()[:220]).rpartition(". ")[0] + "." for d in kept)
            )
    torch.set_num_threads(1)
    with threadpool_limits(1), ThreadPoolExecutor(2) as pool, output.open("w", encoding="utf-8") as file:
        for examples in pool.map(list[Example], jobs):
            file.writelines(json.dumps(asdict(example)) + "\n" for example in examples)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
