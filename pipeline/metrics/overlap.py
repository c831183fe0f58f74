"""What a summary takes from its source, in the field's usual terms. Tokens are lower-cased, punctuation included."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

from summlens.pipeline.align.lexical import Runs

T = TypeVar("T")


def ngrams(items: Sequence[T], n: int) -> list[tuple[T, ...]]:
    return list(zip(*[items[i:] for i in range(n)], strict=False))


def fragment_lengths(runs: Runs) -> list[int]:
    """The extractive fragments of Grusky et al. 2018, whose scan of the source resumes after each match."""
    lengths = []
    position = 0
    while position < len(runs):
        longest = resume = 0
        for place, length in runs[position].items():
            if place >= resume:
                longest, resume = max(longest, length), place + length
        if longest:
            lengths.append(longest)
        position += max(longest, 1)
    return lengths


def novel_share(tokens: Sequence[str], longest_runs: Sequence[int], n: int) -> float:
    """Of the distinct n-grams. One is in the source if a run of n or more starts where it does."""
    longest = dict(zip(ngrams(tokens, n), longest_runs, strict=False))
    return sum([length < n for length in longest.values()]) / len(longest)


def repeated_share(items: Sequence[Hashable]) -> float | None:
    return 1 - len(set(items)) / len(items) if items else None
