"""Shared runs against their definitions written out plainly, with and without the index."""

import tracemalloc
from os.path import commonprefix
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from summlens.pipeline.align import runs
from summlens.pipeline.align.lexical import LexicalAlignment
from summlens.pipeline.text.analyser import Analyser

repeats = st.tuples(st.text("xyz", min_size=1, max_size=4), st.sampled_from([1, 1, 2, 3, 12, 20]))
texts = st.lists(repeats, min_size=1, max_size=6).map(lambda parts: "".join(part * n for part, n in parts))
both_ways = pytest.mark.parametrize("index_from", [0, runs.INDEX_FROM])


def shared(summary, target, index_from, cuts=()):
    with patch.object(runs, "INDEX_FROM", index_from):
        return runs.SharedRuns(tuple(summary), tuple(target), cuts)


def agreement(one, other):
    return len(commonprefix([one, other]))  # noqa: RUF071


@both_ways
@given(texts, texts, st.sets(st.integers(1, 80), max_size=2))
def test_longest_runs_and_their_places(index_from, summary, target, cuts):
    cuts = sorted(cut for cut in cuts if cut < len(summary))
    found = shared(summary, target, index_from, cuts)
    assert len(found.longest) == len(summary)
    for i, longest in enumerate(found.longest):
        rest = summary[i : min((cut for cut in cuts if cut > i), default=None)]
        assert rest[:longest] in target and (longest == len(rest) or rest[: longest + 1] not in target)
        if longest:
            places = [j for j in range(len(target)) if target.startswith(rest[:longest], j)]
            assert found.first_places(i, longest) == places[: runs.MAX_OCCURRENCES]


@both_ways
@given(*[texts | st.text("xy", min_size=1, max_size=40)] * 2)
def test_fragments_follow_the_published_procedure(index_from, summary, source):
    expected, i = [], 0
    while i < len(summary):
        best = j = 0
        while j < len(source):
            length = agreement(summary[i:], source[j:])
            best, j = max(best, length), j + max(length, 1)
        if best:
            expected.append(best)
        i += max(best, 1)
    assert shared(summary, source, index_from).fragments() == expected


def test_a_repeated_word_takes_memory_in_step_with_the_text():
    text = Analyser()("a " * 4000)
    tracemalloc.start()
    alignment = LexicalAlignment(text, text)
    assert alignment.overlap == 1 and len(alignment.links()) and set(alignment.nearest_sentences()) == {0}
    assert runs.SharedRuns(text.lower, text.lower).fragments() == [4000]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
