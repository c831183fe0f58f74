"""METEOR (Lavie and Agarwal 2007) with the exact and the stem stage. The synonym stage would need WordNet."""

from collections import defaultdict
from itertools import pairwise

from summlens.pipeline.text.text import Text

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5


def meteor(summary: Text, reference: Text) -> float:
    matches: dict[int, int] = {}
    for own, theirs in ((summary.lower, reference.lower), (summary.stems, reference.stems)):
        taken = set(matches.values())
        free = defaultdict(list)
        for j, token in enumerate(theirs):
            if j not in taken:
                free[token].append(j)
        for i in reversed(range(len(own))):  # last with last, as NLTK pairs them
            if i not in matches and free[own[i]]:
                matches[i] = free[own[i]].pop()
    if not matches:
        return 0.0
    chunks = 1 + sum((i + 1, j + 1) != following for (i, j), following in pairwise(sorted(matches.items())))
    harmonic_mean = len(matches) / (_ALPHA * len(reference.lower) + (1 - _ALPHA) * len(summary.lower))
    return harmonic_mean * (1 - _GAMMA * (chunks / len(matches)) ** _BETA)
