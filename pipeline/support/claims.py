"""A summary as statements that can be checked one by one."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress, pairwise, takewhile

import numpy as np

from summlens.pipeline.support.context import is_denied, unhedged_word
from summlens.pipeline.support.evidence import Evidence, Source
from summlens.pipeline.support.wording import Wording, reword
from summlens.pipeline.text.names import name_tokens
from summlens.pipeline.text.quantities import Quantity
from summlens.pipeline.text.text import Floats, Text

_MIN_CLAUSE = 4  # content words on each side of a semicolon that parts two claims
_HARD_NUMBER = 10_000
_PERSONS = frozenset({"he", "she"})


@dataclass(frozen=True)
class Claim:
    tokens: slice
    wording: Wording
    stems: frozenset[str]  # of its content words
    evidence: Evidence
    quoted: bool  # it stands in the source and means the same there, so there is nothing to check
    denied: bool = False
    unhedged: int | None = None  # a token


def find_claims(summary: Text, vectors: Floats, source: Source) -> list[Claim]:
    """Vectors are those of the content words."""
    casing = source.text.casing if summary.is_lower_cased or summary.prose.isupper() else None
    keys = zip(summary.sentence_keys, source.text.sentence_keys, strict=False)
    lead = next((i for i, (own, theirs) in enumerate(keys) if own != theirs), len(source.text.sentences))
    claims = []
    for i, sentence in enumerate(summary.sentences):
        quoted = i if i < lead else source.quotation(summary.sentence_keys[i])
        if quoted is not None:
            closeness = np.ones(summary.is_content[sentence].sum(), np.float32)
            evidence = Evidence([quoted], closeness)
            claims.append(Claim(sentence, reword(summary, sentence), _stems(summary, sentence), evidence, True))
            continue
        for tokens in _clauses(summary, sentence):
            first, last = summary.content.searchsorted([tokens.start, tokens.stop])
            evidence = source.evidence(vectors[first:last])
            best, changes = evidence.sentences[0], _restated(summary, tokens, source.text, evidence.sentences)
            if tokens == sentence and (subject := _misplaced_subject(summary, i, source.text, best)):
                changes[tokens.start] = subject
            denied = is_denied(summary, i, source.text, best)
            unhedged = unhedged_word(summary, tokens, source.text, best)
            wording = reword(summary, tokens, casing, changes)
            claims.append(Claim(tokens, wording, _stems(summary, tokens), evidence, False, denied, unhedged))
    return claims


def _stems(text: Text, tokens: slice) -> frozenset[str]:
    return frozenset(compress(text.stems[tokens], text.is_content[tokens]))


def _clauses(text: Text, sentence: slice) -> Iterator[slice]:
    """A list that semicolons divide stays whole, as its items say nothing alone."""
    cuts = [i + 1 for i in range(sentence.start, sentence.stop) if text.tokens[i] == ";"]
    parts = [slice(*part) for part in pairwise([sentence.start, *cuts, sentence.stop])]
    if len(parts) == 2 and all(text.is_content[part].sum() >= _MIN_CLAUSE for part in parts):
        yield from parts
    else:
        yield sentence


def _restated(summary: Text, claim: slice, source: Text, evidence: list[int]) -> dict[int, str]:
    """Large numbers and times of day in the evidence's own form: no checker knows that 19:00 is 7 p.m."""
    changes: dict[int, str] = {}
    for own in _quantities_in(summary, summary.starts[claim.start], summary.ends[claim.stop - 1]):
        hard = {r for r in own.readings if (r >= _HARD_NUMBER if isinstance(r, Decimal) else ":" in str(r))}
        stated = (other for i in evidence for other in _quantities_in(source, *source.sentence_spans[i]))
        tokens = summary.tokens_in(own.start, own.end)
        is_whole = summary.written(tokens).rstrip(".") == summary.prose[own.start : own.end].rstrip(".")
        same = next((other for other in stated if hard & other.readings), None) if hard and is_whole else None
        if same and (written := source.prose[same.start : same.end]) != summary.prose[own.start : own.end]:
            changes |= dict.fromkeys(range(tokens.start, tokens.stop), "") | {tokens.start: written}
    return changes


def _quantities_in(text: Text, start: int, end: int) -> list[Quantity]:
    first, last = (bisect_left(text.quantities, at, key=lambda quantity: quantity.start) for at in (start, end))
    return text.quantities[first:last]


def _misplaced_subject(summary: Text, sentence: int, source: Text, evidence: int) -> str | None:
    """Whom a reader takes "she" for, where the source's sentence has the same "she" after other names."""
    opening = summary.lower[summary.bounds[sentence]]
    if opening not in _PERSONS or opening != source.lower[source.bounds[evidence]]:
        return None
    own, theirs = _names_before(summary, sentence, source), _names_before(source, evidence, source)
    if not own or not theirs or {summary.lower[i] for i in own} & {source.lower[i] for i in theirs}:
        return None
    start = int(summary.bounds[summary.sentence_of[own[0]]])
    subject = list(takewhile(str.istitle, summary.tokens[start : own[-1] + 1]))
    return " ".join(subject) if start + len(subject) > own[0] and summary.is_content[start] else None


def _names_before(text: Text, sentence: int, source: Text) -> list[int]:
    """The name words of the nearest earlier sentence that does not itself open with "he" or "she"."""
    earlier = next((s for s in reversed(text.sentences[:sentence]) if text.lower[s.start] not in _PERSONS), None)
    if earlier is None or (is_name := name_tokens(text, source)) is None:
        return []
    return list((earlier.start + np.flatnonzero(is_name[earlier])).tolist())
