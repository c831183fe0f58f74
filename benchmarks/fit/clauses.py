"""Training pairs that need a parse: who did what to whom, and what can be left out of a sentence."""

import random
from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

from benchmarks.fit.edits import Edit

_SYMMETRIC = {"meet", "marry", "join", "face", "play", "become", "include", "have", "fight", "date", "match", "involve"}
_OPTIONAL = {"appos", "relcl", "amod"}
_LEADS = ("Last year", "On Monday,", "Later,", "In the end", "According to reports,", "Meanwhile,")


def _phrase(head: Token) -> Span:
    return head.doc[head.left_edge.i : head.right_edge.i + 1]


def _inner(phrase: Span) -> str:
    """As it would be written in the middle of a sentence."""
    return phrase.text if phrase[0].pos_ == "PROPN" else phrase.text[0].lower() + phrase.text[1:]


def _sentence(text: str) -> str:
    text = " ".join(text.split()).replace(" ,", ",").replace(",,", ",").rstrip(" ,.")
    return f"{text[0].upper()}{text[1:]}."


def _argument(verb: Token, role: str) -> Span | None:
    heads = [child for child in verb.children if child.dep_ == role and child.pos_ in ("NOUN", "PROPN")]
    phrase = _phrase(heads[0]) if heads else None
    return phrase if phrase and len(phrase) <= 7 and not any(token.is_punct for token in phrase) else None


def role_pairs(document: Doc, chance: random.Random) -> Iterator[tuple[str, Edit]]:
    """A clause as the source, and a claim that keeps or swaps its roles.

    Either may have the odd order, so that the checker must compare them, and cannot go by what is plausible.
    """
    for verb in document:
        subject, thing = _argument(verb, "nsubj"), _argument(verb, "dobj")
        if not subject or not thing or verb.lemma_ in _SYMMETRIC or not subject.end <= verb.i < thing.start:
            continue
        action = document[subject.end : thing.start].text
        adjuncts = [_phrase(child).text for child in verb.rights if child.dep_ == "prep" and child.i > thing.start]
        tail = "".join(adjuncts[:1])
        first, second = chance.sample([_inner(subject), _inner(thing)], 2)
        source = _sentence(f"{chance.choice(_LEADS)} {first} {action} {second} {tail}")
        tail = chance.choice([tail, tail, ""])
        is_passive = action == verb.text and action.endswith("ed") and chance.random() < 0.4
        for doer, done_to in ((first, second), (second, first)):
            one, link, other = (done_to, f"was {action} by", doer) if is_passive else (doer, action, done_to)
            at = len(f"{one} {link} ")
            spans = [] if doer == first else [(0, len(one)), (at, at + len(other))]
            yield source, Edit(_sentence(f"{one} {link} {other} {tail}"), spans, True)


def compressed(sentence: Span, chance: random.Random) -> str:
    optional = [
        token
        for token in sentence
        if token.dep_ in _OPTIONAL
        or (token.dep_ == "prep" and token.head == sentence.root and token.lower_ in ("on", "after", "during"))
    ]
    dropped = {token.i for head in optional if chance.random() < 0.6 for token in head.subtree}
    dropped |= {t.i for t in sentence if t.text == "," and {t.i - 1, t.i + 1} & dropped}
    return _sentence("".join(" " if token.i in dropped else token.text_with_ws for token in sentence))


def rewrites(document: Doc, chance: random.Random) -> Iterator[Edit]:
    """Shortened and joined sentences, which stay true; and one with another sentence's object, which does not."""
    plain = [
        s for s in document.sents if 8 < len(s) < 40 and _argument(s.root, "nsubj") and not any(t.is_quote for t in s)
    ]
    if len(plain) < 2:
        return
    first, second = chance.sample(plain, 2)
    one, other = compressed(first, chance), compressed(second, chance)
    if chance.random() < 0.4:
        other = other if second[0].pos_ == "PROPN" else other[0].lower() + other[1:]
        one = f"{one[:-1]}, {chance.choice(['and', 'and', 'while'])} {other}"
    yield Edit(one, [], None)

    objects = [phrase for token in document for role in ("dobj", "pobj") if (phrase := _argument(token, role))]
    own = [phrase for phrase in objects if phrase.sent == first and phrase.text in one]
    own = [phrase for phrase in own if phrase.root.ent_type_ not in ("GPE", "LOC", "FAC", "DATE")]  # these often agree
    if own and chance.random() < 0.6:
        old = chance.choice(own)
        fresh = [
            p for p in objects if p.root.ent_type_ == old.root.ent_type_ and p.root.lower_[:5] not in first.text.lower()
        ]
        if fresh:
            new, at = chance.choice(fresh).text, one.index(old.text)
            yield Edit(one[:at] + new + one[at + len(old.text) :], [(at, at + len(new))], None)
