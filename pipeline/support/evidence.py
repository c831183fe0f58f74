"""The few source sentences against which a claim is checked."""

import re

import numpy as np

from summlens.pipeline.support.wording import reword
from summlens.pipeline.text.text import Floats, Text

MAX_SENTENCES = 4
MAX_TOKENS = 170
_UNRELATED = 0.25  # the cosine that any two words may reach
_MIN_GAIN = 0.05  # in words' worth of similarity
_SPEAKER = re.compile(r"[ \t]*(?:[^\s:.!?,]+\.? ?){1,3}: ")


def choose_evidence(claim_vectors: Floats, source: Text, source_vectors: Floats) -> list[int]:
    """Greedily, the sentences that together cover the claim's words best. The most useful comes first."""
    firsts = source.content.searchsorted(source.bounds[:-1])
    cover = np.maximum.reduceat(claim_vectors @ source_vectors.T, firsts, axis=1)
    sizes = np.diff(source.bounds)
    covered = np.full((len(cover), 1), _UNRELATED, np.float32)
    chosen = [int(np.argmax(np.maximum(cover, covered).sum(axis=0) + 1e-3 * cover.sum(axis=0)))]
    while len(chosen) < MAX_SENTENCES:
        covered = np.maximum(covered, cover[:, chosen[-1:]])
        gains = np.maximum(cover - covered, 0).sum(axis=0) * (sizes <= MAX_TOKENS - sizes[chosen].sum())
        if gains.max() < _MIN_GAIN:
            break
        chosen.append(int(gains.argmax()))
    return chosen


def passage(source: Text, evidence: list[int]) -> str:
    """The evidence in reading order. A sentence from the middle of a turn gets its speaker back."""
    parts = []
    previous_line = -1
    for i in sorted(evidence):
        start = int(source.sentence_spans[i, 0])
        line = source.prose.rfind("\n", 0, start) + 1
        speaker = _SPEAKER.match(source.prose, line, min(start, line + 40)) if line != previous_line else None
        parts.append((speaker[0].lstrip() if speaker else "") + reword(source, source.sentences[i]).text)
        previous_line = line
    return " ".join(parts)
