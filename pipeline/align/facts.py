"""The names, numbers and dates of a summary, and whether its source has them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import numpy as np

from summlens.pipeline.text.names import name_tokens
from summlens.pipeline.text.text import Bools, Text, plain_spelling

_PEOPLE_ENDINGS = ("n", "ns", "i", "an", "ans", "ian", "ians", "ese", "a", "y", "e")
_SAME_PLACE = ({"us", "usa", "america", "american", "americans"}, {"uk", "britain", "british"})
_IMPLIED_NUMBERS = {
    "nil": 0,
    "once": 1,
    "single": 1,
    "both": 2,
    "twice": 2,
    "couple": 2,
    "pair": 2,
    "duo": 2,
    "trio": 3,
}


@dataclass(frozen=True)
class Fact:
    kind: Literal["name", "number", "date"]
    tokens: slice
    novel: bool


def quantity_facts(summary: Text, source: Text) -> list[Fact]:
    if not summary.quantities:
        return []
    known = {reading for quantity in source.quantities for reading in quantity.readings}
    known |= {Decimal(value) for word, value in _IMPLIED_NUMBERS.items() if word in source.token_places}
    return [Fact(q.kind, summary.tokens_in(q.start, q.end), not q.is_among(known)) for q in summary.quantities]


def name_facts(summary: Text, source: Text, is_novel: Bools) -> list[Fact] | None:
    """Runs of name words, cut where they turn novel: a first name is often all that was made up."""
    is_name = name_tokens(summary)
    if is_name is None:
        return None
    is_name = is_name.copy()
    for quantity in summary.quantities:
        is_name[summary.tokens_in(quantity.start, quantity.end)] = False
    facts: list[Fact] = []
    for i in np.flatnonzero(is_name).tolist():
        novel = bool(is_novel[i]) and not _has_variant(summary.tokens[i], source)
        continues = facts and facts[-1].tokens.stop == i and facts[-1].novel == novel
        first = facts.pop().tokens.start if continues and summary.sentence_of[i - 1] == summary.sentence_of[i] else i
        facts.append(Fact("name", slice(first, i + 1), novel))
    return facts


def _has_variant(name: str, source: Text) -> bool:
    """Whether the source has the name in another dress: U.S. for US, Zoe for Zoë, Kenya for Kenyan, or spelt out."""
    key = plain_spelling(name)
    roots = [key, *(key.removesuffix(ending) for ending in _PEOPLE_ENDINGS if len(key) - len(ending) >= 4)]
    variants = {root + ending for root in roots for ending in (_PEOPLE_ENDINGS if len(root) >= 4 else ())}
    variants.update(*(names - {"us"} for names in _SAME_PLACE if key in names))  # "us" may be the pronoun
    is_acronym = name.isupper() and len(key) > 1
    return not source.spellings.isdisjoint({*roots, *variants}) or (is_acronym and key in source.initials)
