"""How each entry of the catalogue is read from a summary's findings. None stands for undefined."""

from statistics import fmean

from summlens.pipeline.metrics import meteor as _meteor
from summlens.pipeline.metrics import overlap, rouge
from summlens.pipeline.metrics import rouge_we as _rouge_we
from summlens.pipeline.metrics.findings import Comparison, Findings
from summlens.pipeline.support.verdicts import SUPPORTED


def coverage(c: Comparison) -> float:
    return sum(c.fragments) / len(c.summary.text.tokens)


def density(c: Comparison) -> float:
    return sum(length**2 for length in c.fragments) / len(c.summary.text.tokens)


def compression(c: Comparison) -> float:
    return len(c.target.text.tokens) / len(c.summary.text.tokens)


def novel_ngrams(c: Comparison, n: int) -> float | None:
    text = c.summary.text
    return overlap.novel_share(text.lower, c.token_runs.longest, n) if len(text.words) >= n else None


def copied_sentences(c: Comparison) -> float:
    known = set(c.target.text.sentence_keys)
    return fmean(key in known for key in c.summary.text.sentence_keys)


def evidence_position(f: Findings) -> float | None:
    """Without models, a claim's evidence is the sentence that has most of its content words."""
    if not f.source:
        return None
    evidence = [claim.evidence[0] for claim in f.support.claims] if f.support else f.source.lexical.nearest_sentences()
    last = len(f.source.target.text.sentences) - 1
    return fmean(evidence) / last if evidence and last else None


def unsupported(f: Findings) -> int | None:
    return sum(claim.verdict != SUPPORTED for claim in f.support.claims) if f.support else None


def reference_recall(f: Findings) -> float | None:
    return max((fmean(claim.conveyed for claim in claims) for claims in f.recalled.values()), default=None)


def novel_names(c: Comparison) -> int | None:
    return None if c.names is None else sum(fact.novel for fact in c.names)


def novel_numbers(c: Comparison) -> int:
    return sum(fact.novel for fact in c.quantities)


def repeated_trigrams(f: Findings) -> float | None:
    return overlap.repeated_share(overlap.ngrams(f.summary.text.word_stems, 3)) if f.summary else None


def repeated_sentences(f: Findings) -> float | None:
    return overlap.repeated_share(f.summary.text.sentence_keys) if f.summary else None


def rouge_n(c: Comparison, n: int) -> float:
    return rouge.rouge_n(c.summary.rouge, c.target.rouge, n)


def rouge_l(c: Comparison) -> float:
    return rouge.rouge_l(c.summary.rouge, c.target.rouge)


def rouge_lsum(c: Comparison) -> float:
    return rouge.rouge_lsum(c.summary.rouge, c.target.rouge)


def meteor(c: Comparison) -> float:
    return _meteor.meteor(c.summary.text, c.target.text)


def rouge_we(c: Comparison, n: int) -> float | None:
    if c.summary.token_vectors is None or c.target.token_vectors is None:
        return None
    return _rouge_we.rouge_we(c.summary.text, c.summary.token_vectors, c.target.text, c.target.token_vectors, n)


def embedding(c: Comparison, side: str) -> float | None:
    if not c.contextual:
        return None
    p, r = float(c.contextual.best.mean()), float(c.contextual.target_best.mean())
    return {"p": p, "r": r, "f": 2 * p * r / (p + r) if min(p, r) > 0 else min(p, r)}[side]


def relevance(f: Findings) -> float | None:
    consistency = embedding(f.source, "p") if f.source else None
    recalls = [recall for c in f.references.values() if (recall := embedding(c, "r")) is not None]
    return max(0, consistency) * max(0, *recalls) if recalls and consistency is not None else None


def bertscore(c: Comparison, which: int, rescaled: bool) -> float | None:
    return c.pieces.score(which, rescaled=rescaled) if c.pieces else None
