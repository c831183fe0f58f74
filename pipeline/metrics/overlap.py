"""What a summary takes from its source, in the field's usual terms. Tokens are lower-cased, punctuation included."""

from collections.abc import Hashable, Sequence


def ngrams[T](items: Sequence[T], n: int) -> list[tuple[T, ...]]:
    return list(zip(*[items[i:] for i in range(n)], strict=False))


def novel_share(tokens: Sequence[str], longest_runs: Sequence[int], n: int) -> float:
    """Of the distinct n-grams. One is in the source if a run of n or more starts where it does."""
    longest = dict(zip(ngrams(tokens, n), longest_runs, strict=False))
    return sum([length < n for length in longest.values()]) / len(longest)


def repeated_share(items: Sequence[Hashable]) -> float | None:
    return 1 - len(set(items)) / len(items) if items else None
