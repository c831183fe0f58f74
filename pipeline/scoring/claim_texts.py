"""A summary's claims and omissions as text, from the offsets in its row of `alignments`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from summlens.pipeline.basics.example import Part, passage_at
from summlens.pipeline.basics.quadrants import LINE


@dataclass(frozen=True)
class Claim:
    text: str
    support: float | None  # None without a checker or a source, like `verdict`
    verdict: str | None
    unsupported: list[str]  # its runs of words that the source probably does not support
    evidence: list[str]  # sentences of the source, the most useful first
    passage: int | None  # the index of the one that supports it, where the source is a list of passages


@dataclass(frozen=True)
class ReferenceClaim:
    text: str
    conveyed: float  # by the summary, from 0 to 1


def claims_in(
    lists: dict[str, Any], summary: str | None, source: str | None, parts: Sequence[Part] | None = None
) -> list[Claim]:
    summary, source, claims = summary or "", source or "", []
    for own in lists["claims"] or ():
        words = (word for word in lists["words"] if own["start"] <= word["start"] < own["end"])
        runs = [list(run) for is_doubtful, run in groupby(words, _is_doubtful) if is_doubtful]
        links = [link for link in lists["evidence"] or () if link["start"] == own["start"]]
        unsupported = [summary[run[0]["start"] : run[-1]["end"]] for run in runs]
        evidence = [source[link["target_start"] : link["target_end"]] for link in links]
        passage = passage_at(parts, links[0]["target_start"]) if own["verdict"] == "supported" else None
        text = summary[own["start"] : own["end"]]
        claims.append(Claim(text, own["support"], own["verdict"], unsupported, evidence, passage))
    return claims


def missed_in(lists: dict[str, Any], source: str | None) -> list[str]:
    """The key sentences of the source that the summary leaves out."""
    missed = (own for own in lists["key_sentences"] or () if own["conveyed"] < LINE)
    return [(source or "")[own["target_start"] : own["target_end"]] for own in missed]


def reference_claims_in(lists: dict[str, Any], references: Sequence[str]) -> list[ReferenceClaim]:
    """Those of the closest reference."""
    return [
        ReferenceClaim(references[lists["reference"]][own["target_start"] : own["target_end"]], own["conveyed"])
        for own in lists["reference_claims"] or ()
    ]


def _is_doubtful(word: dict[str, Any]) -> bool:
    return word["support"] is not None and word["support"] < LINE
