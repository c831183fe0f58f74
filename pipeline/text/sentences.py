import re

import numpy as np
import regex

from summlens.pipeline.text.markup import Span
from summlens.pipeline.text.text import Bools, Ints, Words

MAX_SENTENCE_TOKENS = 120  # longer runs are cut into parts, so that a model's window never hides a word
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}]+")
_LINE_BREAK = re.compile(r"[\n\r\u2028\u2029]\s*")
# Before a word: ! or ?, a full stop that is no decimal point, or to be safe a line break or any uncommon character.
_MAY_END = re.compile(r"[^ \x22-\x2d\x2f-\x3e\x40-\x7eÀ-ÿ£€‘’“”–—](?<![0-9]\.(?=[0-9]))[\W_]*+[^\W_]")
_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")  # each is two of spaCy's at most, as in "cannot" and "5km"
_OPENERS = frozenset("\"'“‘„«([{「『¿¡$£€#@")
_RUNS_ON = frozenset(
    {",", "the", "a", "an", "of", "and", "or", "by", "from", "with", "to", "in", "at", "for", "on", "that", "as"}
)
_DOT_BEFORE_CAPITAL = re.compile(r"\.(?<![a-z]{5}\.) +[\"“]?[A-ZÀ-ÞА-Я]")
_TITLES = frozenset(
    """adm amb atty capt cf cllr cmdr col cpl det dr fr ft gen gov hon insp lt maj messrs mr mrs ms mt pres prof pvt rep
    reps rev sen sens sgt st supt v viz vs e.g i.e mme mlle sra""".split()
)
_BEFORE_NUMBERS = frozenset(
    """art c ca ch chap eq eqs ex fig figs no nos nr p para pp pt ref refs rs sec sect tab tbl vol vols jan feb mar apr
    jun jul aug sep sept oct nov dec""".split()
)
_ABBREVIATIONS = frozenset(
    """al approx appt assn ave avg blvd bros co corp dept eds esp est etc excl govt hr hrs inc incl jr lb lbs ltd max
    min mins oz ph.d rd resp sq sr spp suppl tbsp tsp univ yr yrs a.m p.m""".split()
)
_LETTERED = frozenset(
    """appendix block building category class exhibit gen generation grade group hepatitis influenza malcolm model
    option part phase plan platform schedule section serie series size terminal type unit vitamin war zone""".split()
)
_STARTERS = frozenset(
    """A According After Also Although An And As At Because Before Both But By Despite During Each For He Her His
    However I If In It Its Many Meanwhile Most My Now On Our She Since So Some That The Their Then There These They
    This Those We What When While With Yet You Aber Das Der Die Ein Eine Er Es Im Sie Wir Elle Il Ils Le
    Les""".split()
)
_SUBJECTS = frozenset(
    """analysts authorities critics customers doctors experts investigators investors nobody officers officials others
    patients people police prices profits prosecutors researchers residents revenue sales shares staff witnesses work
    workers""".split()
)
_SAID = frozenset("added answered asked cried exclaimed replied said says asks shouted wondered wrote yelled".split())


def sentence_bounds(prose: str, tokens: Words, starts: Ints, ends: Ints, is_word: Bools, rows: list[Span]) -> Ints:
    """The first token of each sentence, then the number of tokens. Each of a table's `rows` is one sentence."""
    cuts = set()
    for i in _terminals(tokens, is_word):
        after = _next_start(i, tokens, starts, ends, is_word)
        if after < len(tokens) and not _runs_on(tokens, i, after):
            cuts.add(after)
    for dot in _DOT_BEFORE_CAPITAL.finditer(prose):  # a tokenizer leaves an abbreviation its full stop
        i = int(ends.searchsorted(dot.start(), "right"))
        if is_word[i] and ends[i] == dot.start() + 1 and _closes_sentence(tokens, i, i + 1):
            cuts.add(i + 1)
    for line_break in _LINE_BREAK.finditer(prose):
        after = int(starts.searchsorted(line_break.end()))
        if 0 < after < len(tokens) and not _is_wrapped(line_break[0], tokens[after - 1], tokens[after]):
            cuts.add(after)
    for first, stop in starts.searchsorted(rows).tolist() if rows else ():
        cuts.difference_update(range(first, stop))
        cuts.update((first, stop))

    words_before = np.concatenate([[0], np.cumsum(is_word)]).tolist()
    bounds = [0]
    for cut in sorted(cuts | {len(tokens)}):
        first = bounds[-1]
        parts = -(-(cut - first) // MAX_SENTENCE_TOKENS)
        for part in range(1, parts + 1):
            bound = first + (cut - first) * part // parts
            if words_before[bounds[-1]] < words_before[bound] < words_before[-1]:
                bounds.append(bound)
    return np.array([*bounds, len(tokens)])


def is_one_sentence(english: str) -> bool:
    """Whether that is plain without a tokenizer: nothing in it could end one, and it is too short to be divided."""
    if _MAY_END.search(english):
        return False
    return len(english) <= MAX_SENTENCE_TOKENS or 2 * len(_TOKEN.findall(english)) <= MAX_SENTENCE_TOKENS


def _terminals(tokens: Words, is_word: Bools) -> list[int]:
    return [i for i in np.flatnonzero(~is_word).tolist() if _TERMINAL.fullmatch(tokens[i]) and tokens[i][:2] != ".."]


def _next_start(terminal: int, tokens: Words, starts: Ints, ends: Ints, is_word: Bools) -> int:
    """Closing marks stay with the sentence that they close; a mark that leans on the next word opens the next one."""
    for i in range(terminal + 1, len(tokens)):
        if is_word[i]:
            return i
        if _TERMINAL.fullmatch(tokens[i]):  # that one decides
            break
        stands_after_space = starts[i] > ends[i - 1]
        leans_forward = i + 1 < len(tokens) and starts[i + 1] == ends[i]
        if tokens[i] in _OPENERS and (tokens[i] in "「『" or (stands_after_space and leans_forward)):
            return i
    return len(tokens)


def _runs_on(tokens: Words, terminal: int, after: int) -> bool:
    """Whether the mark only ends an abbreviation, or a quotation that the sentence goes on from."""
    before, following = tokens[terminal - 1] if terminal else "", tokens[after]
    if tokens[terminal] != ".":
        is_enclosed = tokens[after - 1][-1] in "\"”’')»"
        is_reported = following[0].islower() or not _SAID.isdisjoint(tokens[after + 1 : after + 3])
        return (is_enclosed and is_reported) or (before.istitle() and following.islower()) or tokens[after - 1] == ","
    short = before.lower()
    if after > terminal + 1 and following[0].isupper():
        return tokens[after - 1] in ",;"
    return (
        tokens[after - 1] in ",;"
        or (short in _TITLES and following not in _STARTERS)
        or (short in _BEFORE_NUMBERS and before != "art" and any(map(str.isdecimal, following[:2])))
        or (short in _ABBREVIATIONS and not following[0].isupper())
        or (len(before) == 1 and before.isupper() and not _closes_sentence(tokens, terminal - 1, after))
    )


def _closes_sentence(tokens: Words, i: int, after: int) -> bool:
    """Whether the full stop of an abbreviation, an initial or an ordinal ends the sentence too."""
    short = tokens[i].rstrip(".").lower()
    following, then = [*(token for token in tokens[after : after + 3] if token not in _OPENERS), "", ""][:2]
    if short in _TITLES and short != "st":
        return False
    if following in _STARTERS and then != ".":
        return True
    if short.isdecimal():
        return len(short) > 2
    if len(short) == 1:
        return i > 0 and (tokens[i - 1].lower() in _LETTERED or tokens[i - 1] == "°" or tokens[i - 1].isdecimal())
    # "in the U.S. Officials said" against "the U.S. Senate said"
    return following.istitle() and following.lower() in _SUBJECTS and then.islower()


def _is_wrapped(gap: str, before: str, after: str) -> bool:
    """Whether a line break only wraps a sentence. A blank line, or the blank that a list mark left, always ends one."""
    return gap in ("\n", "\r\n") and (after[0].islower() or before in _RUNS_ON)
