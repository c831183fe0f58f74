"""The value of a number, however it is written."""

import re
import unicodedata
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_NTH = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"  # noqa: E501
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

ORDINALS = {word: i for i, word in enumerate(_NTH.split())}
ORDINALS |= {word[:-1] + "ieth": 20 + 10 * i for i, word in enumerate(_TENS.split())}
_VALUES = {word: i for i, word in enumerate(_UNITS.split())} | ORDINALS
_VALUES |= {word: 20 + 10 * i for i, word in enumerate(_TENS.split())}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"lakh": 10**5, "lakhs": 10**5, "crore": 10**7, "crores": 10**7}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6, "mln": 10**6, "cr": 10**7}
_SHORT_SCALES |= {"b": 10**9, "bn": 10**9, "bln": 10**9, "t": 10**12, "tn": 10**12, "trn": 10**12}
NUMBER_WORDS = frozenset(_VALUES) | frozenset(_SCALES)

_PARTS = {"half": 2, "quarter": 4, "quarters": 4} | {
    w + s: n for w, n in ORDINALS.items() if 2 < n <= 10 for s in ("", "s")
}
_GLYPHS = {"½": "0.5", "¼": "0.25", "¾": "0.75"}
_DIGITS = (
    r"\d{1,3}(?:(?:,\d\d){1,6},\d{3}|(?:[,\u00a0\u2009\u202f]\d{3}){1,8}|(?: \d{3}){2,8}| 000)(?!\d)(?:\.\d{1,30})?"
    r"|\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d\d?\b)?|(?<![\w.])\.\d{1,30}"
)
PIECE = re.compile(rf"[½¼¾]|[^\W\d_½¼¾]+|(?=[\d.])(?:{_DIGITS})")
_POWER = re.compile(r" ?[×x*] ?10(?:\^\(?([-−]?\d\d?)\)?|([⁻⁰¹²³⁴-⁹]{1,3}))")
_RAISED = str.maketrans("⁻−⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
_SMALL = "|".join(_UNITS.split()[:10])
_SPELT_DECIMALS = re.compile(rf" point((?: (?:{_SMALL}|oh)\b){{1,6}})", re.IGNORECASE)
_AND_A_PART = re.compile(r"[ -]and[ -]a[ -](half|quarter)\b| ?([½¼¾])| ([13])/([24])\b", re.IGNORECASE)
_FRACTION = re.compile(
    rf"(?:({_SMALL})[ -])?({'|'.join(_PARTS)})\b(?:(?:[ -]of)?(?:[ -]an?)?[ -]({'|'.join(_SCALES)})\b)?", re.IGNORECASE
)
FRACTION_WORDS = frozenset({"half", "quarter", *_GLYPHS})

_FOREIGN_SCALES = {
    r"mill?ia?rd\w*|miliard\w*|mrd|mds?|mil millones|млрд|миллиард\w*": 10**9,
    r"mill?i[oó]n\w*|mill[oó]n\w*|milh[ãõ]\w+|miljoen|mio|млн|миллион\w*|百万": 10**6,
    r"mille|mil|tausend|тыс\w*|千|천": 10**3,
    "[万萬만]": 10**4,
    "लाख": 10**5,
    "करोड़": 10**7,
    "[億亿억]": 10**8,
    "兆": 10**12,
}
HAN_NUMBER = re.compile("[〇零一二两三四五六七八九十百千万萬億亿]{1,20}")
FOREIGN_NUMBER = re.compile(
    r"(?P<han>(?:\d{1,4}[百千万萬億亿]{1,2}){1,4}\d{1,4}[百千万萬]{0,2}(?![\d.,]))|(?P<digits>(?P<grouped>\d{1,3}(?:[.,'٬，\s]\d{3}){1,8})(?!\d)(?P<decimals>[.,٫]\d{1,30})?|\d{1,30}(?:[.,٫．]\d{1,30})?)"
    rf"(?:\s?(?:{'|'.join(f'(?P<e{scale}>{words})' for words, scale in _FOREIGN_SCALES.items())})(?![a-z]))?",
    re.IGNORECASE,
)


class Numeral(NamedTuple):
    end: int
    values: set[Decimal]  # "3m" may be three metres or three million
    scale: int = 1  # of its last word, which the start of a range shares: "5 to 8 million"
    is_share: bool = False  # "two thirds", whose values are percentages


def read_fraction(text: str, start: int) -> Numeral | None:
    """ "Half a million" and "two thirds", but not "third" or "the first half"."""
    if not (found := _FRACTION.match(text, start)):
        return None
    count, part, scale = (word and word.lower() for word in found.groups())
    value = Decimal(_VALUES[count] if count else 1) / _PARTS[part]
    if scale and (count or part not in ORDINALS):
        return Numeral(found.end(), {value * _SCALES[scale]})
    is_share = (count and part != "quarters") or ((count or part != "half") and text.startswith(" of ", found.end()))
    if not is_share or not (count or text[max(0, start - 3) : start].lower().lstrip() == "a "):
        return None
    return Numeral(found.end(), {round(100 * value, 0), Decimal(int(100 * value))}, is_share=True)


def read_numeral(text: str, pieces: list[re.Match[str]], *, is_money: bool) -> Numeral:
    """The number that the first of `pieces` opens."""
    end, last = pieces[0].end(), pieces[0][0].lower()
    is_spelt = last.isalpha()  # "3 million one year ago" is two numbers
    total, scale = Decimal(0), _SCALES.get(last, 1)
    group = Decimal(_VALUES.get(last, scale) if is_spelt else _GLYPHS.get(last) or re.sub(r"[,\s]", "", last))
    values = set()
    if power := _POWER.match(text, end):
        exponent = (power[1] or power[2]).translate(_RAISED)
        if exponent.removeprefix("-").isdecimal():
            return Numeral(power.end(), {group.scaleb(int(exponent))})
    for piece, following in zip_longest(pieces[1:], pieces[2:]):
        if piece.start() < end:
            continue
        gap, word = re.sub(r"\s+", " ", text[end : piece.start()]), piece[0].lower()
        if part := _AND_A_PART.match(text, end):
            share = (
                Decimal(part[3]) / int(part[4])
                if part[3]
                else Decimal(_GLYPHS.get(part[2]) or 1 / _PARTS[part[1].lower()])
            )
            group, end = group + share * scale, part.end()
            continue
        if is_spelt and (decimals := _SPELT_DECIMALS.match(text, end)):
            group += Decimal("." + "".join(str(_VALUES.get(digit, 0)) for digit in decimals[1].lower().split()))
            end = decimals.end()
            continue
        opens_another = word in ORDINALS or (following is not None and following[0].lower() == last)
        if word == "and" and last in _SCALES:
            continue
        is_ambiguous = not is_money and (len(word) == 1 or word == "mm")
        if word in _SHORT_SCALES and gap in ("", " ") and not (is_ambiguous and (gap or word == "mm")):
            if is_ambiguous:
                values.add(group)
            group *= (scale := _SHORT_SCALES[word])
        elif gap not in (" ", "-", " - ", " and ") and (gap or word not in _SCALES):
            break
        elif word in _SCALES and gap != " and " and _SCALES[word] > _SCALES.get(last, 0):
            group *= (scale := _SCALES[word])
        elif is_spelt and word in _VALUES and last in _SCALES and gap != "-" and not opens_another:
            total, group = (
                (total, group + _VALUES[word]) if last == "hundred" else (total + group, Decimal(_VALUES[word]))
            )
            scale = 1
        elif 0 < _VALUES.get(word, 0) < 10 and _VALUES.get(last, 0) >= 20 and gap != " and ":
            group += _VALUES[word]
        else:
            break
        end, last = piece.end(), word
    return Numeral(end, {*values, total + group}, scale)


def read_han(written: str) -> Decimal:
    """Chinese and Japanese numerals, with digits or without: 三十五, 3万5000."""
    total = group = digits = 0
    for value in (int(unicodedata.numeric(sign)) for sign in written.replace("两", "二")):
        if value < 10:
            digits = 10 * digits + value
        elif value < 10**4:
            group, digits = group + (digits or 1) * value, 0
        else:
            total, group, digits = total + (group + digits or 1) * value, 0, 0
    return Decimal(total + group + digits)


def read_foreign(found: re.Match[str]) -> Numeral:
    """Separators differ by country, so "12.500" has two values."""
    if found["han"]:
        return Numeral(found.end(), {read_han(found[0])})
    scale = int(found.lastgroup[1:]) if found.lastgroup and found.lastgroup[0] == "e" else 1
    values = set()
    if found["grouped"]:
        values.add(Decimal(re.sub(r"\D", "", found["grouped"]) + "." + (found["decimals"] or "")[1:]))
    if re.fullmatch(r"\d+(?:[.,٫．]\d+)?", found["digits"]):
        values.add(Decimal(re.sub(r"\D", ".", found["digits"])))
    return Numeral(found.end(), {value * scale for value in values}, scale)
