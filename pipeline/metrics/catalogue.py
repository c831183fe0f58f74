"""Every metric, once: this list feeds the store's schema, the menus, the tooltips and the docs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from summlens.pipeline.metrics import measures as m
from summlens.pipeline.metrics.findings import Comparison, Findings

Measure = Callable[[Findings], float | None]
Direction = Literal["higher", "lower", "neither"]


@dataclass(frozen=True)
class Metric:
    name: str
    meaning: str
    measure: Measure
    range: tuple[float | None, float | None] = (0, 1)
    better: Direction = "neither"
    is_count: bool = False


def _source(measure: Callable[[Comparison], float | None]) -> Measure:
    return lambda findings: measure(findings.source) if findings.source else None


def _best_reference(measure: Callable[[Comparison], float | None]) -> Measure:
    def best(findings: Findings) -> float | None:
        return max((v for v in map(measure, findings.references.values()) if v is not None), default=None)

    return best


def _count(name: str, meaning: str, measure: Measure, better: Direction = "neither") -> Metric:
    return Metric(name, meaning, measure, (0, None), better, is_count=True)


def _reference(name: str, meaning: str, measure: Callable[[Comparison], float | None], low: float | None = 0) -> Metric:
    return Metric(name, meaning, _best_reference(measure), (low, 1), "higher")


_SIDES = {"p": "precision", "r": "recall", "f": "F"}

GROUPS: dict[str, list[Metric]] = {
    "The map": [
        Metric(
            "lexical",
            "How much wording is copied: the share of the stemmed bigrams in the summary's sentences that the source "
            "has (of its words, if it has no bigram).",
            _source(lambda c: c.lexical.overlap),
        ),
        Metric(
            "semantic",
            "How well the source supports what the summary says, fitted to labels. 0.5 is a decision line, "
            "not a probability.",
            lambda f: f.support.semantic if f.support else None,
            better="higher",
        ),
        Metric(
            "completeness",
            "How much of what matters in the source the summary conveys. It needs no reference. A summary of another "
            "source gets about 0.1, and the whole source 1.",
            lambda f: f.conveyed.completeness if f.conveyed else None,
            better="higher",
        ),
        Metric(
            "similarity",
            "Embedding overlap: the mean best match in the source of the summary's content words (CTC's consistency).",
            _source(partial(m.embedding, side="p")),
            (None, 1),
            "higher",
        ),
    ],
    "Against the source": [
        Metric("coverage", "Share of the summary's tokens in fragments shared with the source.", _source(m.coverage)),
        Metric("density", "Mean length of the shared fragment that a token is in.", _source(m.density), (0, None)),
        Metric("compression", "Source tokens for each summary token.", _source(m.compression), (0, None)),
        *(
            Metric(
                f"novel_{n}gram",
                f"Share of the summary's distinct {n}-grams that the source lacks.",
                _source(partial(m.novel_ngrams, n=n)),
            )
            for n in (1, 2, 3, 4)
        ),
        Metric("copied_sentences", "Share of the summary's sentences copied whole.", _source(m.copied_sentences)),
        Metric(
            "evidence_position",
            "Where each claim's best evidence lies in the source, on average: 0 is its first sentence and 1 its last. "
            "Low values show lead bias.",
            m.evidence_position,
        ),
        _count(
            "unsupported_claims", "Claims that are absent from the source, or contradicted.", m.unsupported, "lower"
        ),
        _count("novel_names", "Names that the source lacks.", _source(m.novel_names), "lower"),
        _count("novel_numbers", "Numbers and dates that the source lacks.", _source(m.novel_numbers), "lower"),
    ],
    "Length and repetition": [
        _count("summary_words", "Words in the summary.", lambda f: len(f.summary.text.words) if f.summary else None),
        _count(
            "summary_sentences",
            "Sentences in the summary.",
            lambda f: len(f.summary.text.sentences) if f.summary else None,
        ),
        _count("source_words", "Words in the source.", _source(lambda c: len(c.target.text.words))),
        Metric(
            "repeated_trigrams", "Share of trigrams that repeat an earlier one.", m.repeated_trigrams, better="lower"
        ),
        Metric(
            "repeated_sentences", "Share of sentences that repeat an earlier one.", m.repeated_sentences, better="lower"
        ),
    ],
    "Against the reference": [
        Metric(
            "reference_recall",
            "The share of the reference's claims that the summary supports, by the checker. A claim that is partly "
            "there counts in part.",
            m.reference_recall,
            better="higher",
        ),
        _reference("rouge1", "ROUGE-1 F, stemmed: shared words.", partial(m.rouge_n, n=1)),
        _reference("rouge2", "ROUGE-2 F, stemmed: shared bigrams.", partial(m.rouge_n, n=2)),
        _reference("rougeL", "ROUGE-L F, stemmed: the longest common subsequence.", m.rouge_l),
        _reference("rougeLsum", "ROUGE-Lsum F, stemmed: the same, sentence by sentence.", m.rouge_lsum),
        _reference("meteor", "METEOR with the exact and stem stages, without synonyms.", m.meteor),
        *(
            _reference(
                f"rouge_we{n}",
                f"ROUGE-WE-{n} F: {n}-grams also match when their static vectors have a cosine of 0.8.",
                partial(m.rouge_we, n=n),
            )
            for n in (1, 2, 3)
        ),
        *(
            _reference(
                f"embedding_{side}",
                f"Embedding {title}: best matches between the content words of summary and reference.",
                partial(m.embedding, side=side),
                low=None,
            )
            for side, title in _SIDES.items()
        ),
        Metric("ctc_relevance", "CTC's relevance: `embedding_r` times `similarity`.", m.relevance, (None, 1), "higher"),
        *(
            _reference(
                f"bertscore_{side}{'_rescaled' if rescaled else ''}",
                f"BERTScore {title}{', rescaled: unrelated texts get 0' if rescaled else ''}. "
                "Only with `--bertscore` or `--preset paper`.",
                partial(m.bertscore, which=which, rescaled=rescaled),
                low=None,
            )
            for rescaled in (False, True)
            for which, (side, title) in enumerate(_SIDES.items())
        ),
    ],
}

METRICS = {metric.name: metric for group in GROUPS.values() for metric in group}
