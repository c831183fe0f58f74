"""Shared n-grams."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress

import numpy as np

from summlens.pipeline.align.links import LINK, Records, records
from summlens.pipeline.align.runs import SharedRuns
from summlens.pipeline.text.text import Bools, Text, Words

_COPIED_RUN = 3


@dataclass(frozen=True, eq=False)
class LexicalAlignment:
    """Runs of stemmed words that a summary's sentences share with a target. Positions count words, not tokens."""

    summary: Text
    target: Text

    @cached_property
    def _opens_sentence(self) -> Bools:
        return np.diff(self.summary.sentence_of[self.summary.words], prepend=-1) > 0

    @cached_property
    def _runs(self) -> SharedRuns:
        cuts = np.flatnonzero(self._opens_sentence)[1:].tolist()
        return SharedRuns(self.summary.word_stems, self.target.word_stems, cuts)

    @property
    def _longest(self) -> list[int]:
        return self._runs.longest

    @cached_property
    def is_novel(self) -> Bools:
        """For each token of the summary: it is a word whose stem the target lacks."""
        novel = np.zeros(len(self.summary.tokens), bool)
        novel[self.summary.words] = np.equal(self._longest, 0)
        return novel

    @cached_property
    def is_copied(self) -> Bools:
        """For each token of the summary: it is a word in a shared run of three or more."""
        copied = np.zeros(len(self.summary.tokens), bool)
        opens_run = np.greater_equal(self._longest, _COPIED_RUN)
        copied[self.summary.words] = np.convolve(opens_run, np.ones(_COPIED_RUN))[: len(opens_run)] > 0
        return copied

    @cached_property
    def overlap(self) -> float:
        """The share of the summary's bigrams that the target has; of its words, if it has no bigram."""
        longest = np.array(self._longest)
        bigrams = longest[:-1][~self._opens_sentence[1:]]
        return float(np.mean(bigrams >= 2) if len(bigrams) else np.mean(longest >= 1))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """The first word and the length of each copied span, taken longest first, so that none overlap."""
        by_length = defaultdict(list)
        for first, length in enumerate(self._longest):
            by_length[length].append(first)
        taken = bytearray(len(self._longest))
        has_content = self.summary.is_content[self.summary.words].tolist()
        spans = []
        for length in range(max(self._longest), 0, -1):
            for first in sorted(by_length[length]):
                if taken[first]:
                    continue
                if (blocked := taken.find(1, first, first + length)) >= 0:
                    by_length[blocked - first].append(first)  # a longer span took its tail: the rest waits its turn
                elif any(has_content[first : first + length]):
                    taken[first : first + length] = b"\1" * length
                    spans.append((first, length))
        return sorted(spans)

    def nearest_sentences(self) -> list[int]:
        """For each summary sentence that shares a content word: the target sentence that has most of them."""
        summary, target = self.summary, self.target
        shared = summary.is_content & ~self.is_novel
        wanted = set(compress(summary.stems, shared.tolist()))
        sentences = defaultdict(set)
        for i in compress(range(len(target.stems)), map(wanted.__contains__, target.stems)):
            sentences[target.stems[i]].add(target.sentence_of[i])
        holders = {stem: np.fromiter(own, np.intp) for stem, own in sentences.items()}

        @cache
        def nearest(stems: Words) -> int:
            votes = np.bincount(np.concatenate([holders[stem] for stem in stems]))
            return int(votes.argmax())

        own = (tuple(compress(summary.stems[s], shared[s].tolist())) for s in summary.sentences)
        return [nearest(stems) for stems in own if stems]

    def links(self) -> Records:
        found = [
            (first, place, length) for first, length in self.spans for place in self._runs.first_places(first, length)
        ]
        first, place, length = np.array(found, np.intp).reshape(-1, 3).T
        summary, target = self.summary, self.target
        return records(
            LINK,
            summary.starts[summary.words[first]],
            summary.ends[summary.words[first + length - 1]],
            target.starts[target.words[place]],
            target.ends[target.words[place + length - 1]],
        )
