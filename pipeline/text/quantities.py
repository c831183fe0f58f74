"""Numbers and dates, read for their value: "3 million", "$3m" and "three million" agree."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from itertools import zip_longest
from typing import Literal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"  # noqa: E501
_NTH = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"  # noqa: E501
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"

_VALUES = {word: i for words in (_UNITS, _NTH) for i, word in enumerate(words.split())}
_VALUES |= {word: 20 + 10 * i for i, word in enumerate(_TENS.split())}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_DATES = {name: name for name in f"{_MONTHS} {_DAYS}".split()}
_DATES |= {month[:3]: month for month in _MONTHS.split()} | {"sept": "september"}
_ALSO_WORDS = {"may", "march", "mar", "jan"}
NUMBER_WORDS = frozenset(_VALUES) | frozenset(_SCALES)
_OPENING_WORDS = NUMBER_WORDS | frozenset(_DATES)

_DIGITS = r"\d{1,3}(?:,\d{3}){1,8}(?!\d)(?:\.\d{1,30})?|\d{1,30}(?:\.\d{1,30})?|(?<![\w.])\.\d{1,30}"
_PIECE = re.compile(rf"[^\W\d_]+|(?=[\d.])(?:{_DIGITS})")
_FOREIGN_DIGITS = re.compile(r"\d{1,3}(?:[.,'\s]\d{3})+(?!\d)|\d+(?:[.,]\d+)?")
_HEDGES = {  # the share of the stated number between which the true one may lie
    re.compile(r"\b(?:about|around|roughly|approximately|some)\W{1,4}$"): (0.9, 1.1),
    re.compile(r"\b(?:almost|nearly|under|less than|fewer than|up to)\W{1,4}$"): (0.9, 1.0),
    re.compile(r"\b(?:over|more than|at least)\W{1,4}$"): (1.0, 1.1),
}
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_DATE_LEAD = re.compile(r"(?:\b(?:in|since|until|last|next|early|late|from|of)|\d(?:st|nd|rd|th)?) $", re.IGNORECASE)
_PRONOUN_LEAD = re.compile(r"\b(?:no|the|this|that|any|each|which|every|loved|new)[ -]$", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    kind: Literal["number", "date"]
    readings: frozenset[Decimal | str]  # "3m" may be three metres or three million
    leeway: tuple[float, float] | None = None

    def is_among(self, readings: set[Decimal | str]) -> bool:
        if not self.readings.isdisjoint(readings):
            return True
        return self.leeway is not None and any(
            self.leeway[0] * float(mine) <= theirs <= self.leeway[1] * float(mine)
            for mine in self.readings
            for theirs in readings
            if isinstance(mine, Decimal) and isinstance(theirs, Decimal)
        )


def find_quantities(text: str, language: str) -> list[Quantity]:
    if language != "en":  # separators differ by country, so only the digits are compared
        return [
            Quantity(*m.span(), "number", frozenset({re.sub(r"\D", "", unicodedata.normalize("NFKC", m[0]))}))
            for m in _FOREIGN_DIGITS.finditer(text)
        ]
    pieces = list(_PIECE.finditer(text))
    found: list[Quantity] = []
    for i, piece in enumerate(pieces):
        word = piece[0].lower()
        if (word not in _OPENING_WORDS and not word[-1].isdecimal()) or (found and piece.start() < found[-1].end):
            continue
        if word in _DATES and _is_date(text, piece):
            found.append(Quantity(*piece.span(), "date", frozenset({_DATES[word]})))
        elif word[-1].isdecimal() or (word in NUMBER_WORDS and not _is_pronoun(text, piece)):
            found.append(_read_number(text, pieces[i : i + 12]))
    return found


def _before(text: str, position: int) -> str:
    return text[max(0, position - 20) : position]


def _is_date(text: str, piece: re.Match[str]) -> bool:
    if piece[0].lower() not in _ALSO_WORDS:
        return True
    return bool(
        _DATE_LEAD.search(_before(text, piece.start())) or re.match(r"\.? \d", text[piece.end() : piece.end() + 3])
    )


def _is_pronoun(text: str, piece: re.Match[str]) -> bool:
    return piece[0].lower() == "one" and bool(
        _PRONOUN_LEAD.search(_before(text, piece.start())) or text.startswith((" of ", " another"), piece.end())
    )


def _read_number(text: str, pieces: list[re.Match[str]]) -> Quantity:
    start, end = pieces[0].span()
    last = pieces[0][0].lower()
    total = Decimal(0)
    group = Decimal(last.replace(",", "") if last[-1].isdecimal() else _VALUES.get(last, _SCALES.get(last, 0)))
    readings: set[Decimal | str] = set()
    is_money = _before(text, start).rstrip().endswith(("$", "£", "€"))
    is_spelt = last.isalpha()  # "3 million one year ago" is two numbers
    for piece, following in zip_longest(pieces[1:], pieces[2:]):
        gap, word = text[end : piece.start()], piece[0].lower()
        opens_another = word in _NTH.split() or (following is not None and following[0].lower() == last)
        if word == "and" and last in _SCALES:
            continue
        if word in _SHORT_SCALES and (gap == "" or (gap == " " and (is_money or len(word) == 2))):
            if not is_money and len(word) == 1:
                readings.add(group)
            group *= _SHORT_SCALES[word]
        elif gap not in (" ", "-", " - ", " and "):
            break
        elif word in _SCALES and gap != " and " and _SCALES[word] > _SCALES.get(last, 0):
            group *= _SCALES[word]
        elif is_spelt and word in _VALUES and last in _SCALES and gap != "-" and not opens_another:
            total, group = (
                (total, group + _VALUES[word]) if last == "hundred" else (total + group, Decimal(_VALUES[word]))
            )
        elif 0 < _VALUES.get(word, 0) < 10 and _VALUES.get(last, 0) >= 20:
            group += _VALUES[word]
        else:
            break
        end, last = piece.end(), word
    before = "" if _YEAR.fullmatch(text, start, end) else _before(text, start).lower()
    leeway = next((shares for hedge, shares in _HEDGES.items() if hedge.search(before)), None)
    return Quantity(start, end, "number", frozenset({*readings, total + group}), leeway)
