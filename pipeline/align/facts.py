"""The names, numbers and dates of a summary, and whether its source has them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from summlens.pipeline.align.amounts import Amounts
from summlens.pipeline.text.names import name_tokens
from summlens.pipeline.text.text import Bools, Text, plain_spelling
from summlens.pipeline.text.units import is_unit

_PEOPLE_ENDINGS = ("n", "ns", "i", "an", "ans", "ian", "ians", "ese", "a", "y", "e")
_SAME_PLACE = [
    set(names.split("/"))
    for names in """us/usa/america/american/americans uk/britain/british france/french netherlands/holland/dutch
    spain/spanish wales/welsh england/english scotland/scottish/scots ireland/irish denmark/danish sweden/swedish
    finland/finnish poland/polish turkey/turkish greece/greek switzerland/swiss norway/norwegian portugal/portuguese
    belgium/belgian mexico/mexican thailand/thai afghanistan/afghan philippines/filipino lebanon/lebanese""".split()
]


@dataclass(frozen=True)
class Fact:
    kind: Literal["name", "number", "date"]
    tokens: slice
    novel: bool
    conflicts: bool = False  # the source has the value only with another sign or unit. It is then novel too.


def quantity_facts(summary: Text, source: Text) -> list[Fact]:
    if not summary.quantities:
        return []
    known = Amounts(source)
    facts = []
    for quantity in summary.quantities:
        conflicts = known.conflicts(quantity)
        tokens = summary.tokens_in(quantity.start, quantity.end)
        facts.append(Fact(quantity.kind, tokens, conflicts or not known.has(quantity), conflicts))
    return facts


def name_facts(summary: Text, source: Text, is_novel: Bools) -> list[Fact] | None:
    """Runs of name words, cut where they turn novel: a first name is often all that was made up."""
    is_name = name_tokens(summary, source)
    if is_name is None:
        return None
    is_name = is_name.copy()
    for quantity in summary.quantities:
        tokens = summary.tokens_in(quantity.start, quantity.end)
        is_name[tokens] = False
        for i in range(max(0, tokens.start - 1), min(len(is_name), tokens.stop + 2)) if quantity.units else ():
            is_name[i] &= not is_unit(summary.tokens[i])  # "EUR 9", "4 degrees Celsius"
    is_novel = is_novel.copy()
    for start, stop in np.flatnonzero(np.diff(is_name, prepend=False, append=False)).reshape(-1, 2).tolist():
        if stop - start > 1 and is_novel[start:stop].any():  # "United Nations", where the source has "UN"
            is_novel[start:stop] &= "".join(word[0] for word in summary.lower[start:stop]) not in source.acronyms
    facts: list[Fact] = []
    for i in np.flatnonzero(is_name).tolist():
        novel = bool(is_novel[i]) and not _has_variant(summary.tokens[i], source)
        continues = facts and facts[-1].tokens.stop == i and facts[-1].novel == novel
        first = facts.pop().tokens.start if continues and summary.sentence_of[i - 1] == summary.sentence_of[i] else i
        facts.append(Fact("name", slice(first, i + 1), novel))
    return facts


def _has_variant(name: str, source: Text) -> bool:
    """Whether the source has the name in another dress: U.S. for US, Zoe for Zoë, Kenya for Kenyan, or spelt out."""
    if "-" in name.strip("-") and plain_spelling(name) not in source.spellings:  # French keeps "pro-Iran" whole
        return all(_has_variant(part, source) for part in name.split("-") if not part.islower() and part)
    key = plain_spelling(name)
    roots = [key, *(key.removesuffix(ending) for ending in _PEOPLE_ENDINGS if len(key) - len(ending) >= 4)]
    variants = {root + ending for root in roots for ending in (_PEOPLE_ENDINGS if len(root) >= 4 else ())}
    variants.update(*(names - {"us"} for names in _SAME_PLACE if key in names))  # "us" may be the pronoun
    is_acronym = name.isupper() and len(key) > 1
    return not source.spellings.isdisjoint({*roots, *variants}) or (is_acronym and key in source.initials)
