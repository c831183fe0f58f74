"""ROUGE (Lin 2004), with stemming. Equal to `rouge_score` on ASCII text, and right for every other script."""

import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Self

import regex

from summlens.pipeline.metrics.overlap import ngrams
from summlens.pipeline.text.language import stemmer
from summlens.pipeline.text.text import Text

_UNSPACED_LANGUAGES = {"ja", "zh", "th"}
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)
_ASCII_WORDS = bytes(ord(c.lower() if c.isascii() and c.isalnum() else " ") for c in map(chr, range(256)))


class RougeText:
    """The stems of a text's words, by sentence and all together."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.sentences, self.words = sentences, list(chain.from_iterable(sentences))

    @classmethod
    def of(cls, text: Text) -> Self:
        if text.language in _UNSPACED_LANGUAGES:
            return cls([[text.lower[i] for i in range(s.start, s.stop) if text.is_word[i]] for s in text.sentences])
        # Published figures split at line breaks. A text without any is split into its sentences instead.
        cuts = [0, *text.sentence_spans[1:, 0].tolist(), len(text.prose)]
        parts = text.prose.split("\n") if "\n" in text.prose.strip() else [text.prose[a:b] for a, b in pairwise(cuts)]
        return cls.of_parts(parts, text.language)

    @classmethod
    def of_parts(cls, sentences: list[str], language: str) -> Self:
        stem = word_stemmer(language)
        return cls([list(map(stem, words)) for words in map(_words, sentences) if words])


def _words(text: str) -> list[str]:
    if text.isascii():  # the same, five times as fast
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


@cache
def word_stemmer(language: str) -> Callable[[str], str]:
    stem = stemmer(language)
    return lru_cache(50_000)(lambda word: stem(word) if len(word) > 3 else word)


def f_score(hits: float, summary_size: int, reference_size: int) -> float:
    return 2 * hits / (summary_size + reference_size) if hits else 0.0


def rouge_n(summary: RougeText, reference: RougeText, n: int) -> float:
    return ngram_f(summary.words, reference.words, n)


def ngram_f(summary: list[str], reference: list[str], n: int) -> float:
    own: Sequence[object] = ngrams(summary, n) if n > 1 else summary
    theirs: Sequence[object] = ngrams(reference, n) if n > 1 else reference
    if not (shared := set(own).intersection(theirs)):
        return 0.0
    own_counts, their_counts = Counter(own), Counter(theirs)
    return f_score(sum([min(own_counts[gram], their_counts[gram]) for gram in shared]), len(own), len(theirs))


def rouge_l(summary: RougeText, reference: RougeText) -> float:
    shared = set(summary.words).intersection(reference.words)  # no other word can be in a common subsequence
    own, theirs = (list(filter(shared.__contains__, text.words)) for text in (summary, reference))
    hits = len(own) - deque(_lcs_rows(theirs, own), 1)[0].bit_count()
    return f_score(hits, len(summary.words), len(reference.words))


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
