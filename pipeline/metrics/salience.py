"""How much each content word of a source matters: the share of a reference that is expected to come from it."""

import json
import math
from functools import cache

import numpy as np

from summlens.pipeline import DATA
from summlens.pipeline.text.text import Floats, Text

COEFFICIENTS = DATA / "fitted" / "salience.json"

_OPENING = 25  # content words: about two sentences
_BLOCK = 1000  # content words that are compared with one another, so that time grows linearly with a book


def salience(text: Text, vectors: Floats) -> Floats:
    """Sums to 1. Vectors are those of the content words."""
    found = salience_features(text, vectors)
    weights: Floats = np.exp(np.sum([weight * found[name] for name, weight in _coefficients().items()], axis=0))
    return np.asarray(weights / weights.sum(), np.float32)


def salience_features(text: Text, vectors: Floats) -> dict[str, Floats]:
    sentence_of, firsts = text.sentence_of[text.content], text.content_firsts
    numbers: dict[str, int] = {}
    stems = [numbers.setdefault(text.stems[i], len(numbers)) for i in text.content.tolist()]
    _, first_mentions, counts = np.unique(stems, return_index=True, return_counts=True)
    earliness = np.reciprocal(1 + np.arange(len(vectors), dtype=np.float32) / _OPENING, dtype=np.float32)
    topic = _unit(earliness @ vectors)
    features = {
        "mentions": np.log(counts)[stems],  # they share the word's importance
        "first_mention": np.log1p(first_mentions / _OPENING)[stems],
        "word_on_topic": vectors @ topic,
        "sentence_on_topic": (_unit(np.add.reduceat(vectors, firsts)) @ topic)[sentence_of],
        "sentence_length": np.log(np.bincount(sentence_of))[sentence_of],
        "echo": _echoes(text, vectors),
    }
    return {name: np.asarray(values, np.float32) for name, values in features.items()}


def _echoes(text: Text, vectors: Floats) -> Floats:
    """Each word's best match in another sentence: what matters is said more than once."""
    blocks = math.ceil(len(vectors) / _BLOCK)
    sentences = np.array_split(text.sentence_of[text.content], blocks)
    best = [
        np.where(own[:, None] == own, 0, block @ block.T).max(axis=1)
        for own, block in zip(sentences, np.array_split(vectors, blocks), strict=True)
    ]
    return np.concatenate(best)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


@cache
def _coefficients() -> dict[str, float]:
    coefficients: dict[str, float] = json.loads(COEFFICIENTS.read_text(encoding="utf-8"))
    return coefficients
