"""Copied words that mean something else without what stood round them. The checkers tend to trust a copy."""

import re

from summlens.pipeline.text.text import Text

_HEDGES = frozenset({"allegedly", "supposedly", "purportedly"})  # faithful summaries often drop "reportedly" or "may"
_HEDGING = re.compile(
    r"\b(?:alleg|accus|report|suppos|purport|claim|suspect|charg|say|said|told|according|believ|think|thought|suggest"
    r"|warn|fear|risk|possib|potential|likel|perhaps|appear|seem|consider|expect|plan|may|might|c[oa]u?[ln]d?\b|would"
    r"|if\b|whether|arrest|convict|guilty|question|speculat|rumou?r|uncertain|unclear)"
)
_DENIAL = re.compile(r"(?:(?:that|this|it) (?:is|was|'s) )?(?:false|untrue|not true|wrong|a myth|a hoax)")
_COPIED = 0.8  # the share of a claim's content words that stand in one sentence of the source


def unhedged_word(summary: Text, claim: slice, source: Text, sentence: int) -> int | None:
    """The token that a claim states as a fact, where the sentence that it copies has "allegedly" before it."""
    theirs = source.sentences[sentence]
    content = {summary.stems[i]: i for i in range(claim.start, claim.stop) if summary.is_content[i]}
    if len(content.keys() & source.stems[theirs]) < _COPIED * len(content):
        return None
    for hedge in range(theirs.start, theirs.stop):
        if source.lower[hedge] in _HEDGES:
            hedged = next((source.stems[i] for i in range(hedge + 1, theirs.stop) if source.is_content[i]), None)
            if hedged in content and source.stems[theirs].count(hedged) == 1:
                return None if _HEDGING.search(summary.written(claim).lower()) else content[hedged]
    return None


def is_denied(summary: Text, own: int, source: Text, theirs: int) -> bool:
    """The source has this very sentence only to call it false, and the summary does not go on to say so."""
    quoted, keys = summary.sentence_keys[own : own + 2], source.sentence_keys[theirs : theirs + 2]
    return keys[0] == quoted[0] and bool(_DENIAL.fullmatch(keys[-1])) and not _DENIAL.fullmatch(quoted[-1])
