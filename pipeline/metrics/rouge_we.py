"""ROUGE-WE (Ng and Abrecht 2015) as SummEval computes it: n-grams match when their summed word vectors are close."""

from collections import Counter
from itertools import chain

import numpy as np

from summlens.pipeline.align.similarity import similarity_blocks
from summlens.pipeline.metrics.overlap import ngrams
from summlens.pipeline.metrics.rouge import f_score
from summlens.pipeline.text.text import Floats, Text

_MATCH = 0.8


def rouge_we(summary: Text, summary_vectors: Floats, reference: Text, reference_vectors: Floats, n: int) -> float:
    own, own_vectors = _distinct(summary, summary_vectors, n)
    theirs, their_vectors = _distinct(reference, reference_vectors, n)
    if not own or not theirs:
        return 0.0
    places = {ngram: j for j, ngram in enumerate(theirs)}
    left = np.array(list(theirs.values()))
    hits = 0
    similarities = chain.from_iterable(similarity_blocks(own_vectors, their_vectors))
    for (ngram, count), similarity in zip(own.items(), similarities, strict=True):
        if ngram in places:
            similarity[places[ngram]] = 2  # itself comes first, also when it has no vector
        closest = np.argmax(similarity * (left > 0))
        if similarity[closest] >= _MATCH:
            taken = min(count, int(left[closest]))
            left[closest] -= taken
            hits += taken
    return f_score(hits, own.total(), theirs.total())


def _distinct(text: Text, vectors: Floats, n: int) -> tuple[Counter[tuple[str, ...]], Floats]:
    grams = ngrams([text.lower[i] for i in text.words.tolist()], n)
    last_places = np.array(list({ngram: i for i, ngram in enumerate(grams)}.values()), np.intp)
    parts = vectors[text.words[last_places[:, None] + np.arange(n)]]
    sums = parts.sum(axis=1) * parts.any(axis=2).all(axis=1, keepdims=True)  # one word without a vector spoils it
    return Counter(grams), sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
