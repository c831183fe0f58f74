"""Which headings and labels of a summary only sort it ("Next Steps"), and which say something ("Mayor Resigns")."""

import re
from collections.abc import Callable
from itertools import pairwise

from summlens.pipeline.text.markup import Span, blank_spans
from summlens.pipeline.text.names import is_uncommon
from summlens.pipeline.text.vocabulary import EVENTS, FUNCTION_WORDS, SECTION_WORDS, follows_subject, is_verb, words_of

_ITEM = r"^[ \t]*(?:(?:[-*+–•]|(?:\d{1,2}|[IVX]{1,4})[.)])[ \t]+)?(?:[^\w\s*#\"“(]{1,3}[ \t]+)?"
_HEADING = re.compile(
    rf"^[ \t]*#{{1,6}}[ \t][^\n]+|^[^\n]{{1,100}}(?=\n(?:===+|---+)\r?$)"
    rf"|(?P<bold>{_ITEM}(\*\*|__)[^\n*]{{1,120}}(?<![.!])\2[ \t]*:?[ \t\r]*$)"
    rf"|{_ITEM}(?P<label>(?P<mark>\*\*|__|\*)[^\n*]{{1,80}}?(?::(?P=mark)|(?P=mark)(?:[ \t]*:|[ \t]+[-–—](?= ))))"
    rf"|{_ITEM}(?P<plain>[^\W\d][\w &/'’()-]{{1,60}}(?::(?=\s)|(?=\r?\n)))",
    re.MULTILINE,
)
_NUMBERING = re.compile(
    r"^\W*(?:\d{1,2}|[IVX]{1,4})[.)]|\b(?:step|part|point|method|option|section|passage|phase|top) \d+|\(\d+\)", re.I
)
_LENGTH = re.compile(r"\d+[ -](?:words?|sentences?|bullets?|key|main)", re.IGNORECASE)
_ASKS = frozenset("who what when where how which that".split())
_NEEDS_ANTECEDENT = frozenset({"he", "she", "his", "her", "i", "we", "my", "our"})
AMOUNT_SIGNS = frozenset("$€£%")
_DENIALS = frozenset({"no", "not", "never", "nobody", "none", "nothing"})
_FIGURE = re.compile(r"(?<=[$€£])\d+|\b\d{1,9}(?:\.\d+)?(?=%)|(?<![\w/=-])(?:1\d|20)\d\d\b")
_FILLED_FIELD = re.compile(r"\W*(?:cause|cost|date|decision|location|outcome|result|status|verdict): +\w", re.I)
_TITLE = 4  # words of its own, from which a heading without a verb tells a story too


def blank_headings(text: str) -> str:
    if not any(map(text.__contains__, "\n:#*")):
        return text
    spans: list[Span] = []
    for found in _HEADING.finditer(text):
        line_end = end if (end := text.find("\n", found.end())) >= 0 else len(text)
        rest = words_of(text[found.end() : line_end][:400], lower=False)
        if found["plain"]:  # "Mina:" is a speaker, and a line without a mark may be a wrapped one
            words = words_of(found["plain"].rstrip(":0123456789"))
            is_idle = not _own_words(words) and not SECTION_WORDS.isdisjoint(words) and not asserts(found["plain"])
            is_idle &= found[0].endswith(":") or (
                found["plain"].istitle() and found[0][0].isalpha() and "  " not in found[0].rstrip()
            )
        else:
            is_idle = not asserts(found[0]) and not (found["bold"] and _is_item(found[0]))
        if words_of(found[0]) in (["title"], ["headline"]) and text[line_end:].strip():  # what follows is the heading
            spans.append(found.span() if asserts(" ".join(rest)) else (found.start(), line_end))
        elif is_idle and (not rest or _stands_alone(rest)):
            spans.append(found.span())
    is_alone = len(spans) == 1 and not text[: spans[0][0]].strip() and not text[spans[0][1] :].strip()
    return text if is_alone and _own_words(words_of(text)) else blank_spans(text, spans)  # a title may be all there is


def asserts(heading: str) -> bool:
    """Without a tagger: it has a verb after its subject, a number, an event, or the length of a title."""
    words = words_of(_LENGTH.sub("", _NUMBERING.sub("", heading)))
    own = _own_words(words)
    if len(words) > 1 and words[-1] in ("up", "down") and words[-2].endswith("s"):  # "Costs Up", not "Follow Up"
        return True
    if not own or heading.rstrip("*: ").endswith("?"):
        return False
    if has_verb(words) or _FILLED_FIELD.match(heading) or (len(words) > 1 and words[0] in _DENIALS):
        return True
    if len(own) > 1 and not (EVENTS.isdisjoint(own) and AMOUNT_SIGNS.isdisjoint(heading)):
        return True
    names_itself = ("summary" in words or "overview" in words) and "summary:" not in heading.lower().rstrip("*: ")
    return not names_itself and (len(own) >= _TITLE or any(word[0].isdecimal() for word in own))


def has_verb(words: list[str]) -> bool:
    """After its subject, and not in a question such as "What the Study Found"."""
    asked = next((i for i, word in enumerate(words) if word in _ASKS), len(words))
    return any(follows_subject(before, word) for before, word in pairwise(words[:asked]))


def brings_news(heading: str, source: Callable[[], str]) -> bool:
    """Whether it has a name, a year, an amount or an event that the lower-cased source lacks."""
    words = [word.partition("'")[0] for word in words_of(heading.replace("’", "'"), lower=False)]
    names = [word.lower() for word in words if word.istitle() and len(word) > 3 and is_uncommon(word.lower())]
    events = EVENTS.intersection(map(str.lower, words))
    # Endings differ: "Kenyan" and "Kenya", "Resignation" and "resigned".
    return any(word[: max(4, len(word) // 2)] not in source() for word in (*names, *events, *_FIGURE.findall(heading)))


def _own_words(words: list[str]) -> list[str]:
    return [word for word in words if word not in FUNCTION_WORDS and word not in SECTION_WORDS]


def _is_item(line: str) -> bool:
    """A bullet in bold is one of the things listed."""
    return line.lstrip()[:2] in ("- ", "* ", "+ ", "• ") and ":" not in line and bool(_own_words(words_of(line)))


def _stands_alone(words: list[str]) -> bool:
    """Whether what follows a label is a sentence without it. "Cost: 4 million" and "Ana: Denied it" are not."""
    first = words[0].lower()
    if first in _NEEDS_ANTECEDENT or is_verb(first):
        return False
    return len(words) > 7 or any(is_verb(word.lower()) for word in words[1:])
