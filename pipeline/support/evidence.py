"""The sentences of a source against which claims are checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from summlens.pipeline.support.wording import reword
from summlens.pipeline.text.text import Floats, Ints, Text

_MAX_SENTENCES = 6
_UNRELATED = 0.25  # the cosine that any two words may reach
_MIN_GAIN = 0.05  # in words' worth of similarity
_LEANS_ON_PREVIOUS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their", "this", "that", "these"})
_PERSONAL = frozenset({"i", "we", "you", "he", "she", "they", "him", "her", "them"})
_CASTS_DOUBT = frozenset(
    {"?", "no", "not", "n't", "false", "untrue", "wrong", "myth", "hoax", "rumour", "rumor", "denied", "correction"}
)
_SPEAKER = re.compile(r"(?:[\[(]?\d[\d:]+[\])]? )?((?:[^\s:!?,]+ ){0,2}?[^\s:!?,]+) ?:(?=\s|\Z)")

_SHORT_DIALOGUE = 340  # tokens; with its speakers repeated, it still fits a window of 512 pieces
_NEARLY_FITS = 1.3
_MOST = 300  # tokens of any other passage


@dataclass(frozen=True, eq=False)
class Evidence:
    sentences: list[int]  # those that together cover a claim's words best; the most useful comes first
    closeness: Floats  # each content word's best match in `sentences`


@dataclass(frozen=True, eq=False)
class Source:
    text: Text
    vectors: Floats  # of its content words

    def evidence(self, claim_vectors: Floats) -> Evidence:
        firsts = self.text.content.searchsorted(self.text.bounds[:-1])
        cover = np.maximum.reduceat(claim_vectors @ self.vectors.T, firsts, axis=1)
        covered = np.full((len(cover), 1), _UNRELATED, np.float32)
        relevance = np.maximum(cover, covered).sum(axis=0) + 1e-3 * cover.sum(axis=0)
        chosen = [int(relevance.argmax())]
        while len(chosen) < _MAX_SENTENCES:
            covered = np.maximum(covered, cover[:, chosen[-1:]])
            gains = np.maximum(cover - covered, 0).sum(axis=0)
            if gains.max() < _MIN_GAIN:
                break
            chosen.append(int(gains.argmax()))
        return Evidence(chosen, cover[:, chosen].max(axis=1))

    def passage(self, evidence: Evidence, stems: frozenset[str], room: int) -> str:
        """What a checker reads: a short source whole, else the most useful sentences that fit in so many tokens.

        A sentence that brings one of the claim's `stems` may take the passage to twice that: without it, the claim
        would seem invented.
        """
        if len(self.text.tokens) <= (max(room, _SHORT_DIALOGUE) if self.is_dialogue else room * _NEARLY_FITS):
            return self.whole
        chosen, size = list[int](), 0
        for i in evidence.sentences:
            brought = stems.intersection(self.text.stems[self.text.sentences[i]])
            if not chosen or (brought and size + self._sizes[i] <= min(2 * room, _MOST)):
                chosen, size, stems = [*chosen, i], size + self._sizes[i], stems - brought
        for i in self._in_context(evidence.sentences):
            if i not in chosen and size + self._sizes[i] <= room:
                chosen, size = [*chosen, i], size + self._sizes[i]
        return self._worded(sorted(chosen))

    def quotation(self, key: str) -> int | None:
        """The sentence with this key, unless those round it may change what it says."""
        i = self._quotable.get(key)
        if i is None or self._speakers[i] or _PERSONAL.intersection(key.split()):
            return None
        around = self.text.sentence_keys[max(0, i - 1) : i] + self.text.sentence_keys[i + 1 : i + 2]
        return i if _CASTS_DOUBT.isdisjoint(" ".join(around).split()) else None

    @cached_property
    def _quotable(self) -> dict[str, int]:
        return {key: i for i, key in enumerate(self.text.sentence_keys)}

    @cached_property
    def is_dialogue(self) -> bool:
        return any(self._speakers)

    @cached_property
    def whole(self) -> str:
        return self._worded(range(len(self._sizes)))

    def _in_context(self, sentences: list[int]) -> list[int]:
        """With the sentence that tells who "she" is."""
        best = sentences[0]
        opening = self.text.lower[self.text.words[self.text.words.searchsorted(self.text.bounds[best])]]
        return (
            [best, *sentences[1:2], best - 1, *sentences[2:]] if best and opening in _LEANS_ON_PREVIOUS else sentences
        )

    def _worded(self, sentences: Sequence[int]) -> str:
        parts = []
        for i in sentences:
            said, speaker = reword(self.text, self.text.sentences[i]).text, self._speakers[i]
            if speaker and (label := _SPEAKER.match(said)) and label[1] == speaker:
                said = said[label.end() :].strip()
            if said:
                parts.append(f"{speaker}: {said}" if speaker else said)
        return " ".join(parts)

    @cached_property
    def _sizes(self) -> Ints:
        return np.diff(self.text.bounds)

    @cached_property
    def _speakers(self) -> list[str]:
        """Of each sentence. All are empty unless the source is a dialogue: an article has "Photo:" too."""
        prose, spans = self.text.prose, self.text.sentence_spans.tolist()
        labels = [_SPEAKER.match(" ".join(prose[start : min(end, start + 60)].split())) for start, end in spans]
        turns = [label[1] for label in labels if label]
        opens_early = any(labels[:3]) and len(turns) >= max(2, len(labels) / 8)
        takes_turns = len(set(turns)) > 1 and (len(turns) > len(set(turns)) or len(turns) >= len(labels) / 4)
        if not (opens_early and takes_turns):
            return [""] * len(labels)
        speakers = [""]
        for label in labels:
            speakers.append(label[1] if label else speakers[-1])
        return speakers[1:]
