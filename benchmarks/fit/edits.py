"""Small edits that make a supported claim false, in the ways that summarizers err."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations

from summlens.pipeline.align.facts import name_facts
from summlens.pipeline.text.text import Text

_OPPOSITES = """
increase decrease, increased decreased, increases decreases, increasing decreasing, rise fall, rose fell, rises falls,
rising falling, growth decline, grew shrank, higher lower, highest lowest, high low, more less, more fewer, most least,
before after, win lose, won lost, wins loses, winning losing, victory defeat, first last, early late, earlier later,
support oppose, supports opposes, supported opposed, accept reject, accepted rejected, accepts rejects,
approved rejected, agreed refused, agrees refuses, agree disagree, admitted denied, admits denies, confirmed denied,
confirms denies, guilty innocent, convicted acquitted, arrested released, died survived, dies survives, dead alive,
killed injured, open closed, opened closed, opens closes, start end, started ended, starts ends, begin finish,
began stopped, continue stop, continues stops, buy sell, bought sold, buying selling, profit loss, gain loss,
success failure, successful unsuccessful, failed managed, fails manages, good bad, best worst, better worse,
improve worsen, improved worsened, improving worsening, positive negative, strong weak, large small, largest smallest,
major minor, many few, long short, new old, young old, older younger, former current, public private, legal illegal,
safe unsafe, likely unlikely, possible impossible, able unable, with without, including excluding, include exclude,
above below, over under, inside outside, north south, east west, northern southern, up down, praised criticised,
praises criticizes, allowed banned, allow prevent, allows prevents, joined left, joins leaves, hired fired,
reduce raise, reduced raised, reducing raising, cut boost, easy difficult, cheap expensive, happy unhappy, likes hates,
loves hates, for against, always never, all some, temporary permanent, common rare, similar different, man woman,
men women, boy girl, father mother, son daughter, husband wife, brother sister, morning evening, week month,
weeks months, month year, months years, days weeks, hours days, million billion, asks tells, encourages discourages,
helps hinders,
causes prevents, caused prevented, despite through, effective ineffective, popular unpopular, known unknown,
voluntary mandatory, local national, previous next, found lost, arrived departed, add remove, added removed,
expand shrink, supporters opponents, advantage disadvantage, significant insignificant, severe mild, quickly slowly,
he she, his her, him her, they he, their his, may must, could will, might will, allegedly certainly
"""
OPPOSITES: dict[str, list[str]] = {}
for _pair in _OPPOSITES.split(","):
    for _word, _opposite in permutations(_pair.split()):
        OPPOSITES.setdefault(_word, []).append(_opposite)

_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "had", "will", "would", "could", "should", "did", "does"}
_PREPOSITIONS = {
    "in",
    "at",
    "on",
    "after",
    "during",
    "for",
    "with",
    "by",
    "from",
    "because",
    "due",
    "following",
    "amid",
}
_JOINTS = _AUXILIARIES | _PREPOSITIONS | {"to", "that", "said", "says", "when", "of"}
_CALENDAR = [
    ["January", "February", "March", "April", "June", "July", "August", "September", "October", "November", "December"],
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
]


@dataclass(frozen=True)
class Edit:
    text: str
    spans: list[tuple[int, int]]  # what is now wrong
    contradicts: bool | None  # None where it may as well be merely absent from the source


@dataclass(frozen=True)
class Material:
    claim: Text
    source: Text
    stranger: Text  # a claim about another document
    chance: random.Random


def _replace(claim: Text, tokens: slice, new: str, contradicts: bool | None) -> Edit:
    start, end = int(claim.starts[tokens.start]), int(claim.ends[tokens.stop - 1])
    new = new[0].upper() + new[1:] if start == 0 else new
    return Edit(claim.prose[:start] + new + claim.prose[end:], [(start, start + len(new))], contradicts)


def _insert(claim: Text, at: int, new: str, contradicts: bool | None) -> Edit:
    return Edit(f"{claim.prose[:at]} {new}{claim.prose[at:]}", [(at + 1, at + 1 + len(new))], contradicts)


def _names(text: Text) -> list[slice]:
    return [fact.tokens for fact in name_facts(text, text, ~text.is_word) or []]


def other_name(m: Material) -> Edit:
    own = m.chance.choice(_names(m.claim))
    names = _names(m.source)
    # "Ada" and "Okafor" are one person if the source has "Ada Okafor".
    aliases = {w for name in names if set(m.source.lower[name]) & set(m.claim.lower[own]) for w in m.source.lower[name]}
    others = [name for name in names if not set(m.source.lower[name]) & (aliases | set(m.claim.lower))]
    return _replace(m.claim, own, m.source.written(m.chance.choice(others)), None)


def foreign_name(m: Material) -> Edit:
    new = m.chance.choice([name for name in _names(m.stranger) if m.stranger.lower[name][0] not in m.source.lower])
    return _replace(m.claim, m.chance.choice(_names(m.claim)), m.stranger.written(new), None)


def swapped_roles(m: Material) -> Edit:
    claim = m.claim
    pairs = [
        (a, b)
        for a, b in permutations(_names(claim), 2)
        if 0 < b.start - a.stop < 9
        and not {"and", "or", ",", "-", "with"} & set(claim.lower[a.stop : b.start])
        and claim.is_content[a.stop : b.start].any()
        and claim.lower[a] != claim.lower[b]
    ]
    first, second = m.chance.choice(pairs)
    late = _replace(claim, second, claim.written(first), True)
    start, end, new = int(claim.starts[first.start]), int(claim.ends[first.stop - 1]), claim.written(second)
    shift = len(new) - (end - start)
    spans = [(start, start + len(new)), (late.spans[0][0] + shift, late.spans[0][1] + shift)]
    return Edit(late.text[:start] + new + late.text[end:], spans, True)


def other_quantity(m: Material) -> Edit:
    own = m.chance.choice(m.claim.quantities)
    written = m.claim.prose[own.start : own.end]
    options = [
        m.source.prose[q.start : q.end]
        for q in m.source.quantities
        if q.kind == own.kind and not own.readings & q.readings
    ]
    if own.kind == "date":
        options = next((names for names in _CALENDAR if written in names), _CALENDAR[0])
    elif (digits := re.match(r"\d+", written)) and (not options or m.chance.random() < 0.5):
        value = int(digits[0])
        moved = value + m.chance.choice([-1, 1]) * m.chance.randint(1, 9 if 1800 < value < 2100 else max(3, value // 2))
        options = [f"{abs(moved)}{written[digits.end() :]}"]
    new = m.chance.choice([option for option in options if option != written])
    return Edit(m.claim.prose[: own.start] + new + m.claim.prose[own.end :], [(own.start, own.start + len(new))], True)


def negation(m: Material) -> Edit:
    claim = m.claim
    if found := re.search(r" not\b| never\b|(?<=[sdeo])(?<!wo)n['’]t\b", claim.prose):
        text = claim.prose[: found.start()] + claim.prose[found.end() :]
        return Edit(text, [(max(0, found.start() - 3), found.start() + 4)], True)
    verb = m.chance.choice([i for i, token in enumerate(claim.lower) if token in _AUXILIARIES])
    return _insert(claim, int(claim.ends[verb]), m.chance.choice(["not", "not", "not", "never"]), True)


def opposite(m: Material) -> Edit:
    places = [i for i, token in enumerate(m.claim.tokens) if token in OPPOSITES]
    i = m.chance.choice([i for i in places if m.claim.is_content[i]] * 3 + places)
    return _replace(m.claim, slice(i, i + 1), m.chance.choice(OPPOSITES[m.claim.tokens[i]]), True)


def added_detail(m: Material) -> Edit:
    other = m.stranger
    first = m.chance.choice([i for i, token in enumerate(other.tokens[:-2]) if token in _PREPOSITIONS])
    last = next(
        (i for i in range(first + 2, len(other.tokens)) if not other.is_word[i] or other.lower[i] in _JOINTS - {"of"}),
        len(other.tokens),
    )
    if all(other.stems[i] in m.source.stems for i in range(first, last) if other.is_content[i]):
        raise IndexError
    claim = m.claim
    ends = [i - 1 for i, token in enumerate(claim.tokens) if i > 1 and token in _PREPOSITIONS | {","}]
    after = m.chance.choice([*ends, int(claim.words[-1])])
    return _insert(claim, int(claim.ends[after]), other.written(slice(first, last)), False)


def fused(m: Material) -> Edit:
    """The claim's beginning, and from a word that they share, the end of a sentence about something else."""
    claim, source = m.claim, m.source
    own = {claim.stems[i] for i in claim.content}
    joints = [
        (i, j, sentence.stop)
        for sentence in source.sentences
        if len(own & set(source.stems[sentence])) <= 1
        for j in range(sentence.start + 1, sentence.stop - 3)
        if source.lower[j] in _JOINTS and sentence.stop - j < 18 and source.is_content[j : sentence.stop].sum() > 1
        for i in range(2, len(claim.tokens))
        if claim.lower[i] == source.lower[j] and not set(claim.lower[:i]) & {"he", "she", "they", "it"}
    ]
    i, j, stop = m.chance.choice(joints)
    return _replace(claim, slice(i, len(claim.tokens)), source.written(slice(j, stop)), None)


EDITS: dict[Callable[[Material], Edit], float] = {
    other_name: 2,
    foreign_name: 0.5,
    swapped_roles: 3,
    other_quantity: 2.5,
    negation: 1,
    opposite: 2.5,
    added_detail: 1,
    fused: 2,
}


def falsify(material: Material) -> Edit | None:
    for edit in material.chance.choices(list(EDITS), list(EDITS.values()), k=8):
        try:
            return edit(material)
        except IndexError:  # the claim has nothing of the kind
            continue
    return None
