"""Shared n-grams."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from summlens.pipeline.align.links import LINK, Records, records
from summlens.pipeline.text.text import Bools, Places, Text, Words

MAX_OCCURRENCES = 20  # of one copied span; a name can stand a thousand times in a book

Runs = list[dict[int, int]]


def shared_runs(summary: Words, places: Places, cuts: frozenset[int] = frozenset()) -> Runs:
    """For each position of `summary`: the `places` of that item in the target, and for how long the two then agree.

    No run continues into a position in `cuts`.
    """
    runs: Runs = []
    following: dict[int, int] = {}
    for i in reversed(range(len(summary))):
        onward = {} if i + 1 in cuts else following
        following = {place: 1 + onward.get(place + 1, 0) for place in places.get(summary[i], ())}
        runs.append(following)
    return runs[::-1]


def longest_of(runs: Runs) -> list[int]:
    return [max(own.values()) if own else 0 for own in runs]


@dataclass(frozen=True, eq=False)
class LexicalAlignment:
    """Runs of stemmed words that a summary's sentences share with a target. Positions count words, not tokens."""

    summary: Text
    target: Text

    @cached_property
    def _opens_sentence(self) -> Bools:
        return np.diff(self.summary.sentence_of[self.summary.words], prepend=-1) > 0

    @cached_property
    def _runs(self) -> Runs:
        cuts = frozenset(np.flatnonzero(self._opens_sentence).tolist())
        return shared_runs(self.summary.word_stems, self.target.stem_places, cuts)

    @cached_property
    def _longest(self) -> list[int]:
        return longest_of(self._runs)

    @cached_property
    def is_novel(self) -> Bools:
        """For each token of the summary: it is a word whose stem the target lacks."""
        novel = np.zeros(len(self.summary.tokens), bool)
        novel[self.summary.words] = np.equal(self._longest, 0)
        return novel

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
        summary = self.summary
        sentence_at = self.target.sentence_of[self.target.words].tolist()
        votes: dict[int, Counter[int]] = defaultdict(Counter)
        for token, runs in zip(summary.words.tolist(), self._runs, strict=True):
            if runs and summary.is_content[token]:
                votes[summary.sentence_of[token]].update({sentence_at[place] for place in runs})
        return [max(sorted(counts), key=counts.__getitem__) for counts in votes.values()]

    def links(self) -> Records:
        found = [
            (first, place, length)
            for first, length in self.spans
            for place in [place for place, run in self._runs[first].items() if run >= length][:MAX_OCCURRENCES]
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
