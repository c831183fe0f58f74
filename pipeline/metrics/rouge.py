"""ROUGE (Lin 2004), with stemming. Equal to `rouge_score` on ASCII text, and right for every other script."""

import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import regex

from summlens.pipeline.metrics.overlap import ngrams
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.text import Text

_UNSPACED_LANGUAGES = {"ja", "zh", "th"}
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)


@dataclass(frozen=True, eq=False)
class RougeText:
    text: Text

    @cached_property
    def sentences(self) -> list[list[str]]:
        text = self.text
        if text.language in _UNSPACED_LANGUAGES:
            return [[text.lower[i] for i in range(s.start, s.stop) if text.is_word[i]] for s in text.sentences]
        # Published figures split at line breaks. A text without any is split into its sentences instead.
        cuts = [0, *text.sentence_spans[1:, 0].tolist(), len(text.prose)]
        parts = text.prose.split("\n") if "\n" in text.prose.strip() else [text.prose[a:b] for a, b in pairwise(cuts)]
        stem = stemmer(text.language)
        words = [_WORD.findall(unicodedata.normalize("NFKC", part).lower()) for part in parts]
        return [[stem(word) if len(word) > 3 else word for word in sentence] for sentence in words if sentence]

    @cached_property
    def words(self) -> list[str]:
        return list(chain.from_iterable(self.sentences))


def f_score(hits: float, summary_size: int, reference_size: int) -> float:
    return 2 * hits / (summary_size + reference_size) if hits else 0.0


def rouge_n(summary: RougeText, reference: RougeText, n: int) -> float:
    return ngram_f(summary.words, reference.words, n)


def ngram_f(summary: list[str], reference: list[str], n: int) -> float:
    own, theirs = ngrams(summary, n), ngrams(reference, n)
    own_counts, their_counts = Counter(own), Counter(theirs)
    hits = sum([min(own_counts[gram], their_counts[gram]) for gram in own_counts.keys() & their_counts.keys()])
    return f_score(hits, len(own), len(theirs))


def rouge_l(summary: RougeText, reference: RougeText) -> float:
    size = len(summary.words)
    return f_score(
        size - deque(_lcs_rows(reference.words, summary.words), 1)[0].bit_count(), size, len(reference.words)
    )


def rouge_lsum(summary: RougeText, reference: RougeText) -> float:
    if len(summary.sentences) == len(reference.sentences) == 1:
        return rouge_l(summary, reference)
    hits: Counter[str] = Counter()
    distinct = set(map(tuple, summary.sentences))
    for sentence, count in Counter(map(tuple, reference.sentences)).items():
        # Words that no sentence of the summary has yet matched: only a sentence with one of them can add to the union.
        unmatched, wanted = dict(enumerate(sentence)), set(sentence)
        for own in distinct:
            if not wanted.isdisjoint(own):
                hits.update([unmatched.pop(i) for i in _lcs_places(sentence, own) if i in unmatched] * count)
                wanted = set(unmatched.values())
    return f_score((hits & Counter(summary.words)).total(), len(summary.words), len(reference.words))


def _lcs_rows(a: Sequence[str], b: Sequence[str]) -> Iterator[int]:
    """The table of longest common subsequences, a row in each integer (Hyyrö 2004).

    Bit j of row i is 0 where b[j] lengthens the subsequence that b shares with a[:i].
    """
    places: dict[str, int] = {}
    for j, word in enumerate(b):
        places[word] = places.get(word, 0) | 1 << j
    full = (1 << len(b)) - 1
    yield (row := full)
    for word in a:
        matched = row & places.get(word, 0)
        yield (row := ((row + matched) | (row - matched)) & full)


def _lcs_places(a: Sequence[str], b: Sequence[str]) -> list[int]:
    """The places in `a` of one longest common subsequence. Ties fall as in `rouge_score`, as the union shows them."""
    rows = list(_lcs_rows(a, b))
    i, j = len(a), len(b)
    places = []
    left = j - rows[i].bit_count()
    while left:
        if a[i - 1] == b[j - 1]:
            i, j, left = i - 1, j - 1, left - 1
            places.append(i)
        elif j - (rows[i - 1] & ((1 << j) - 1)).bit_count() < left:
            j -= 1
        else:
            i -= 1
    return places
