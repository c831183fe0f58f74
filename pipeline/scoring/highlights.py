"""A summary's row of the `alignments` table: lists of records, each with character offsets into the texts as given."""

import numpy as np

from summlens.pipeline.align.links import LINK, MATCH, Records, records
from summlens.pipeline.metrics import measures
from summlens.pipeline.metrics.findings import Comparison, Findings
from summlens.pipeline.metrics.recall import Recalled
from summlens.pipeline.text.text import Floats, Ints, Text

_SPAN = [("start", "i4"), ("end", "i4")]
SPAN = np.dtype(_SPAN)
WORD = np.dtype([*_SPAN, ("stop", "?"), ("support", "f2")])
CLAIM = np.dtype([*_SPAN, ("support", "f4"), ("verdict", "U12")])
FACT = np.dtype([*_SPAN, ("kind", "U6")])
CREDIT = np.dtype([*_SPAN, ("credit", "f4")])
KEY_SENTENCE = np.dtype([("target_start", "i4"), ("target_end", "i4"), ("salience", "f4"), ("conveyed", "f4")])
REFERENCE_CLAIM = np.dtype([*LINK.descr, ("conveyed", "f4")])  # from the summary's sentence that has most of it

_COMPARISON = {"copied": LINK, "matches": MATCH, "static_matches": MATCH, "novel_words": SPAN, "novel_facts": FACT}
LISTS = {
    "words": WORD,
    "claims": CLAIM,
    "evidence": LINK,
    **{f"{target}_{name}": dtype for target in ("source", "reference") for name, dtype in _COMPARISON.items()},
    "precision_credit": CREDIT,
    "recall_credit": CREDIT,
    "key_sentences": KEY_SENTENCE,
    "reference_claims": REFERENCE_CLAIM,
}


def shown_reference(findings: Findings) -> int | None:
    """Of several references, highlights are kept for the closest."""
    references = findings.references
    if len(references) < 2:
        return next(iter(references), None)
    return max(references, key=lambda i: measures.embedding(references[i], "f") or measures.rouge_n(references[i], 1))


def highlights(findings: Findings, reference: int | None) -> dict[str, Records]:
    """A list that was not computed is left out."""
    if not findings.summary:
        return {}
    text, support = findings.summary.text, findings.support
    words = text.words
    word_support = support.words if support else np.nan
    lists = {"words": records(WORD, text.starts[words], text.ends[words], ~text.is_content[words], word_support)}
    if support and findings.source:
        spans = np.array([(text.starts[c.tokens.start], text.ends[c.tokens.stop - 1]) for c in support.claims])
        verdicts = [claim.verdict for claim in support.claims]
        lists["claims"] = records(CLAIM, *spans.T, [claim.support for claim in support.claims], verdicts)
        own, theirs = np.array([(i, j) for i, claim in enumerate(support.claims) for j in claim.evidence]).T
        lists["evidence"] = records(LINK, *spans[own].T, *findings.source.target.text.sentence_spans[theirs].T)
    else:
        lists["claims"] = records(CLAIM, *text.sentence_spans.T, np.nan, "")
    if findings.source:
        lists |= _compared("source", findings.source)
    if reference is not None:
        lists |= _compared("reference", findings.references[reference]) | _credits(findings.references[reference])
    if findings.conveyed:
        keys, salience, conveyed = findings.conveyed.key_sentences()
        spans = findings.conveyed.source.sentence_spans[keys]
        lists["key_sentences"] = records(KEY_SENTENCE, *spans.T, salience, conveyed)
    if reference in findings.recalled:
        lists["reference_claims"] = _recalled(findings.references[reference], findings.recalled[reference])
    return lists


def _recalled(comparison: Comparison, claims: list[Recalled]) -> Records:
    own, theirs = comparison.summary.text, comparison.target.text
    rows = [
        (*own.sentence_spans[c.evidence], theirs.starts[c.tokens.start], theirs.ends[c.tokens.stop - 1], c.conveyed)
        for c in claims
    ]
    return np.array(rows, REFERENCE_CLAIM)


def novel_phrases(comparison: Comparison) -> list[str]:
    """Runs of two or more words that the source lacks."""
    text = comparison.summary.text
    edges = np.flatnonzero(np.diff(comparison.is_novel, prepend=False, append=False)).reshape(-1, 2).tolist()
    runs = [slice(a - _is_clitic(text, a), b) for a, b in edges if b - a > 1 and text.is_content[a:b].any()]
    return list(dict.fromkeys(" ".join(text.written(run).lower().split()) for run in runs))


def _is_clitic(text: Text, i: int) -> bool:
    """The end of "mill's" or "didn't" is read with its start."""
    return bool(i and "'" in text.lower[i][:2] and text.is_word[i - 1] and text.starts[i] == text.ends[i - 1])


def _compared(target: str, comparison: Comparison) -> dict[str, Records]:
    text, novel = comparison.summary.text, comparison.is_novel
    facts = [(text.starts[f.tokens.start], text.ends[f.tokens.stop - 1], f.kind) for f in comparison.facts if f.novel]
    lists = {
        "copied": comparison.lexical.links(),
        "novel_words": records(SPAN, text.starts[novel], text.ends[novel]),
        "novel_facts": np.array(sorted(facts), FACT),
    }
    for name, alignment in (("matches", comparison.contextual), ("static_matches", comparison.static)):
        if alignment:
            lists[name] = alignment.links()
    return {f"{target}_{name}": rows for name, rows in lists.items()}


def _credits(comparison: Comparison) -> dict[str, Records]:
    """What each word adds to the embedding score, or to BERTScore where there is one. Each list sums to its score."""
    sides = {"precision_credit": comparison.summary, "recall_credit": comparison.target}
    alignment = comparison.pieces or comparison.contextual
    if not alignment:
        return {}
    lists = {}
    for (name, side), best in zip(sides.items(), (alignment.best, alignment.target_best), strict=True):
        text = side.text
        owners = (
            text.ends.searchsorted(side.pieces.offsets[:, 1]) if comparison.pieces and side.pieces else text.content
        )
        tokens, credit = _sums(np.minimum(owners, len(text.tokens) - 1), best)
        lists[name] = records(CREDIT, text.starts[tokens], text.ends[tokens], credit / len(best))
    return lists


def _sums(owners: Ints, values: Floats) -> tuple[Ints, Floats]:
    distinct, firsts = np.unique(owners, return_index=True)
    return distinct, np.add.reduceat(values, firsts)
