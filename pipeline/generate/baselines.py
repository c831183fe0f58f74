"""Summaries made of the source's own sentences. They need no download."""

from collections.abc import Iterator, Sequence

import numpy as np

from summlens.pipeline.generate.summariser import Request, Style, Written
from summlens.pipeline.metrics.rouge import RougeText, ngram_f
from summlens.pipeline.text.analyser import Analyser
from summlens.pipeline.text.text import Floats, Text

_USUAL_SENTENCES = 3
_MAX_RANKED = 2000  # sentences: every pair of them is compared
_DAMPING = 0.85
_LEXRANK_THRESHOLD = 0.1


class Baseline:
    def __init__(self, method: str, analyse: Analyser, sentences: int | None = None) -> None:
        self._method, self._analyse, self._sentences = method, analyse, sentences
        self.key = f"{method}-{sentences}-{analyse.language}"

    def load(self) -> None:
        pass

    def __call__(self, requests: Sequence[Request], style: Style) -> Iterator[dict[int, Written]]:
        count = 1 if style.headline else self._sentences or style.sentences
        yield {i: self._write(request, count) for i, request in enumerate(requests)}

    def _write(self, request: Request, count: int | None) -> Written:
        if not (source := self._analyse(request.source)):
            return Written(None)
        sentences = [" ".join(source.raw[start:end].split()) for start, end in source.sentence_spans.tolist()]
        was_cut = self._method in _LIKENESS and len(sentences) > _MAX_RANKED
        if self._method in _LIKENESS:
            ranked = _by_centrality(_LIKENESS[self._method](_stem_counts(source)))
            distinct = {source.sentence_keys[i]: i for i in reversed(ranked)}.values()  # a repeat is its own neighbour
            chosen = sorted(distinct, key=ranked.index)[: count or _USUAL_SENTENCES]
        elif self._method == "lead":
            chosen = list(range(len(sentences)))[:count]
        else:
            references = list(filter(None, map(self._rouge_words, request.references)))
            chosen = _oracle(list(map(self._rouge_words, sentences)), references, count) if references else []
        return Written("\n".join(sentences[i] for i in sorted(chosen)) or None, was_cut)

    def _rouge_words(self, raw: str) -> list[str]:
        return RougeText.of(text).words if (text := self._analyse(raw)) else []


def _stem_counts(source: Text) -> Floats:
    """Sentences by the stems of content words."""
    words = source.content[source.sentence_of[source.content] < _MAX_RANKED]
    stems: dict[str, int] = {}
    columns = np.array([stems.setdefault(source.stems[i], len(stems)) for i in words.tolist()])
    counts = np.zeros((min(len(source.sentences), _MAX_RANKED), len(stems)), np.float32)
    np.add.at(counts, (source.sentence_of[words], columns), 1)
    return counts


def _textrank(counts: Floats) -> Floats:
    """Mihalcea and Tarau 2004: shared words, over the logarithms of the two lengths."""
    present, lengths = counts.clip(0, 1), np.log(counts.sum(axis=1).clip(2))
    likeness: Floats = present @ present.T / (lengths[:, None] + lengths)
    return likeness


def _lexrank(counts: Floats) -> Floats:
    """Erkan and Radev 2004: an edge where the tf-idf cosine passes a threshold. The idf is the source's own."""
    vectors = counts * np.log((1 + len(counts)) / np.count_nonzero(counts, axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    edges: Floats = (vectors @ vectors.T > _LEXRANK_THRESHOLD).astype(np.float32)
    return edges


_LIKENESS = {"textrank": _textrank, "lexrank": _lexrank}


def _by_centrality(likeness: Floats) -> list[int]:
    """PageRank, the highest first. Of equals, the earlier comes first."""
    weights = likeness * (1 - np.eye(len(likeness)))
    walk = weights / weights.sum(axis=1, keepdims=True).clip(1e-12)
    ranks = np.linalg.solve(np.eye(len(walk)) - _DAMPING * walk.T, np.full(len(walk), 1 - _DAMPING))
    order: list[int] = np.argsort(-ranks.round(6), kind="stable").tolist()
    return order


def _oracle(sentences: list[list[str]], references: list[list[str]], count: int | None) -> list[int]:
    """Greedily, for as long as another sentence raises ROUGE-1 plus ROUGE-2 (Nallapati et al. 2017)."""

    def merit(chosen: list[int]) -> float:
        words = [word for i in sorted(chosen) for word in sentences[i]]
        return max(ngram_f(words, reference, 1) + ngram_f(words, reference, 2) for reference in references)

    chosen: list[int] = []
    best = -1.0
    while len(chosen) < min(count or len(sentences), len(sentences)):
        merits = {i: merit([*chosen, i]) for i in range(len(sentences)) if i not in chosen}
        winner = max(merits, key=merits.__getitem__)
        if merits[winner] <= best:
            break
        best = merits[winner]
        chosen.append(winner)
    return chosen
