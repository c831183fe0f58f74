from dataclasses import dataclass

import numpy as np

from summlens.pipeline.support.evidence import choose_evidence, passage
from summlens.pipeline.support.wording import Wording, reword
from summlens.pipeline.text.text import Floats, Text


@dataclass(frozen=True)
class Claim:
    """A sentence of a summary, with what the source has to say on it."""

    tokens: slice
    wording: Wording
    evidence: list[int]  # sentences of the source
    passage: str
    closeness: Floats  # each content word's best match in the evidence
    quoted: bool  # it is a whole sentence of the source, so there is nothing to check

    @property
    def pair(self) -> tuple[str, str]:
        return self.passage, self.wording.text


def find_claims(summary: Text, summary_vectors: Floats, source: Text, source_vectors: Floats) -> list[Claim]:
    """Vectors are those of the content words."""
    quotable = {wording: i for i, wording in enumerate(source.sentence_keys)}
    casing = source.casing if summary.is_lower_cased else None
    firsts = summary.content.searchsorted(summary.bounds)
    source_firsts = source.content.searchsorted(source.bounds)
    claims = []
    for i, tokens in enumerate(summary.sentences):
        quote = quotable.get(summary.sentence_keys[i])
        vectors = summary_vectors[firsts[i] : firsts[i + 1]]
        evidence = choose_evidence(vectors, source, source_vectors) if quote is None else [quote]
        wording = reword(summary, tokens, casing)
        in_evidence = np.concatenate([source_vectors[source_firsts[j] : source_firsts[j + 1]] for j in evidence])
        closeness = (vectors @ in_evidence.T).max(axis=1)
        claims.append(Claim(tokens, wording, evidence, passage(source, evidence), closeness, quote is not None))
    return claims
