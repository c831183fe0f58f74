"""Runs of words that a summary shares with a target. Each word is written as one character, so a run is a substring."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise, repeat

import numpy as np

from summlens.pipeline.text.text import Ints, Words

MAX_OCCURRENCES = 20  # of one run; a name can stand a thousand times in a book
INDEX_FROM = 200_000_000  # pairs of words: with fewer, scanning the target for each run is quicker than sorting it
_SHORT = 16  # words: a longer run is measured in growing strides


class Scanned:
    """A target that is searched from its start each time."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.has: Callable[[str], bool] = text.__contains__

    def places(self, run: str) -> Iterator[int]:
        """In order."""
        place = self.text.find(run)
        while place >= 0:
            yield place
            place = self.text.find(run, place + 1)


class Indexed:
    """The same, through a suffix array that is sorted to a `depth` that no run passes."""

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        ranks = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64) + 1
        width = 1
        while True:  # prefix doubling
            keys = ranks << 32
            keys[:-width] += ranks[width:]
            self._order = keys.argsort()
            ranks[self._order] = np.cumsum(np.diff(keys[self._order], prepend=-1) > 0)
            width *= 2
            if width >= depth or ranks.max() == len(ranks):
                break

    def has(self, run: str) -> bool:
        return len(self._suffixes(run)) > 0

    def places(self, run: str) -> Iterator[int]:
        return map(int, np.sort(self._suffixes(run)))

    def _suffixes(self, run: str) -> Ints:
        def opening(rank: int) -> str:
            place = self._order[rank]
            return self.text[place : place + len(run)]

        ranks = range(len(self._order))
        first = bisect_left(ranks, run, key=opening)
        return self._order[first : bisect_right(ranks, run, first, key=opening)]


class SharedRuns:
    def __init__(self, summary: Words, target: Words, cuts: Iterable[int] = ()) -> None:
        """No run continues into a position in `cuts`, which are in order."""
        letters = {word: chr(i) for i, word in enumerate(dict.fromkeys(summary), 1)}
        self._summary = "".join(map(letters.__getitem__, summary))
        written = "".join(map(letters.get, target, repeat("\0")))
        self._parts = list(pairwise([0, *cuts, len(summary)]))
        self._target: Scanned | Indexed = Scanned(written)
        if len(summary) * len(target) >= INDEX_FROM:
            self._target = Indexed(written, max(stop - start for start, stop in self._parts))
        self._places: dict[str, list[int]] = {}

    @cached_property
    def longest(self) -> list[int]:
        """For each position of the summary: the length of the longest run that starts there."""
        summary, has = self._summary, self._target.has
        longest: list[int] = []
        for start, stop in self._parts:
            end = start  # the target has summary[start:end], and neither ever moves back
            while end < stop:
                if has(summary[start : end + 1]):
                    end = end + 1 if end - start < _SHORT else self._farthest_end(start, end + 1, stop)
                elif end - start < _SHORT:
                    longest.append(end - start)
                    start += 1
                    end = max(start, end)
                else:
                    following = self._nearest_start(start + 1, end + 1)
                    longest += range(end - start, end - following, -1)
                    start, end = following, max(following, end)
            longest += range(end - start, 0, -1)
        return longest

    def _farthest_end(self, start: int, end: int, stop: int) -> int:
        return _first(lambda i: not self._target.has(self._summary[start : i + 1]), end, stop)

    def _nearest_start(self, start: int, end: int) -> int:
        return _first(lambda i: self._target.has(self._summary[i:end]), start, end)

    def first_places(self, start: int, length: int) -> list[int]:
        run = self._summary[start : start + length]
        if run not in self._places:
            self._places[run] = list(islice(self._target.places(run), MAX_OCCURRENCES))
        return self._places[run]

    def fragments(self) -> list[int]:
        """The lengths of the extractive fragments of Grusky et al. 2018."""
        lengths, position = [], 0
        known: dict[str, int] = {}
        while position < len(self._summary):
            run = self._summary[position : position + self.longest[position]]
            if run:
                if run not in known:
                    known[run] = self._longest_reached(run) if run[0] in run[1:] else len(run)
                lengths.append(known[run])
            position += known.get(run, 1)
        return lengths

    def _longest_reached(self, run: str) -> int:
        """Their scan of the target resumes after each match, so it can pass the start of a longer one."""
        longest = 0
        while longest < len(run) and (place := self._first_reached(run, run[: longest + 1])) is not None:
            longest = self._agreement(run, place)
        return longest

    def _first_reached(self, run: str, opening: str) -> int | None:
        """The first place of `opening` that the scan for `run` does not jump over."""
        text, at = self._target.text, 0
        for place in self._target.places(opening):
            if place < at:
                continue
            # The scan stops wherever no earlier match reaches, so it can be taken up from the last such place.
            safe = earlier = place
            while (earlier := text.rfind(run[0], max(at, safe - len(run)), earlier)) >= 0:
                if text.startswith(run[: safe - earlier + 1], earlier):
                    safe = earlier
            at = safe
            while (at := text.find(run[0], at)) < place:
                at += self._agreement(run, at)
                if at > place:
                    break
            if at == place:
                return place
        return None

    def _agreement(self, run: str, place: int) -> int:
        return _first(lambda i: not self._target.text.startswith(run[: i + 1], place), 1, len(run))


def _first(holds: Callable[[int], bool], low: int, high: int) -> int:
    """The first number from `low` on for which it `holds`, as for all later ones; or `high`. Quick if that is near."""
    stride = 1
    while low + stride < high and not holds(low + stride - 1):
        low, stride = low + stride, 2 * stride
    return bisect_left(range(high), True, low, min(low + stride, high), key=holds)
