"""Numbers, dates and times, each with its value, sign and unit: "3 million euros" and "€3m" agree."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from summlens.pipeline.text import numerals
from summlens.pipeline.text.numerals import NUMBER_WORDS, Numeral
from summlens.pipeline.text.units import PERCENT, Unit, units_of
from summlens.pipeline.text.vocabulary import FUNCTION_WORDS

Reading = Decimal | str

_MONTHS = "january february march april may june july august september october november december".split()
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DATES = {name: name for name in _MONTHS + _DAYS} | {month[:3]: month for month in _MONTHS} | {"sept": "september"}
_DATES |= {"tue": "tuesday", "tues": "tuesday", "thu": "thursday", "thurs": "thursday", "fri": "friday"}
_ALSO_WORDS = {"may", "march", "mar", "jan"}
_OPENING_WORDS = NUMBER_WORDS | numerals.FRACTION_WORDS | frozenset(_DATES)

_NUMERIC_DATE = re.compile(r"(\d{4})([-/])(\d\d?)\2(\d\d?)(?!\d)|(\d\d?)([/.-])(\d\d?)\6(\d{4}|(?<=/)\d\d)(?!\d)")
_CLOCK = re.compile(
    r"(2[0-4]|[01]?\d)(?::([0-5]\d)(?::[0-5]\d)?|\.([0-5]\d)(?= ?(?:[ap]\.?m|gmt|bst|cet"
    r"|utc)\b))?(?!\d)(?:\s?([ap])\.? ?m\b)?",
    re.IGNORECASE,
)
_HEDGES = {  # the share of the stated number between which the true one may lie
    re.compile(r"(?:\b(?:about|around|roughly|approximately|some)\W{1,4}|[~≈]\W?)(?:an? )?$"): (0.9, 1.1),
    re.compile(r"\b(?:almost|nearly|under|less than|fewer than|up to)\W{1,4}(?:an? )?$"): (0.9, 1.0),
    re.compile(r"\b(?:over|more than|at least)\W{1,4}(?:an? )?$"): (1.0, 1.1),
}
_OTHER_SCALES: dict[str, Callable[[Decimal], Decimal]] = {
    "°C": lambda value: (value * 9 / 5 + 32).to_integral_value(),
    "°F": lambda value: ((value - 32) * 5 / 9).to_integral_value(),
    "cent": lambda value: value / 100,
    "penny": lambda value: value / 100,
}
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_DATE_LEAD = re.compile(r"(?:\b(?:in|since|until|last|next|early|late|from|of)|\d(?:st|nd|rd|th)?) $", re.IGNORECASE)
_PRONOUN_LEAD = re.compile(r"\b(?:no|the|this|that|any|each|which|every|loved|new)[ -]$", re.IGNORECASE)
_RANGE = re.compile(r"\s?[-–—]\s?[$€£]?|[ -](?:to|and|or)[ -][$€£]?")
_RATIO = re.compile(r"/|[ -](?:in|out of)(?: every)?[ -]")
_SHORT_YEAR = re.compile(r"(?:(?<=FY)|(?<=FY )|(?<=\s['’]))\d\d(?!\d)|(?<=the )\d0(?=s\b)")
_NO_AMOUNT = re.compile(
    r"(?:(?<![^\n])|(?<=[.:] )|(?<=  ))(?:First|Second|Third),"
    r"|(?<=\b[Tt]he )two(?= \w+ed\b| (?:are|were|will|have)\b)"
)
_MINUS = re.compile(
    r"(?:(?:(?<=[^\d\s%][^\S\n])|(?<=[(=:$€£]))[-−–]|^[-−]|(?<=\s)−|(?<![^\W\d] or )\bminus |\bnegative )[$€£]?$"
)
_FALLS = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|down|los[est]|lower|less|fewer|shr[aiu]nk|contract|reduc|cut|sl[iu]|s[aiu]nk|dip"
    r"|deficit|below|under|negative|minus|short|behind|plunge|plummet|tumbl|shed|eas|off\b|debt|overdra|sub|ow[ei])"
)
_COUNTED = re.compile(r"(?: of(?: the| all| its| their)?)? ([a-z]{2,}s|people|men|women|children|staff)\b")


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    kind: Literal["number", "date"]
    readings: frozenset[Reading]  # without the sign. "3m" may be three metres or three million.
    implies: frozenset[Reading] = frozenset()  # what it answers to in a vaguer text: "7 p.m." to "at 7"
    leeway: tuple[float, float] | None = None
    units: frozenset[Unit] = frozenset()  # those that it may have
    is_negative: bool | None = None  # None where words may stand for the sign: "fell by 3"
    counted: str | None = None  # "teachers", in "30 teachers" and in "30% of teachers"


def find_quantities(text: str, language: str) -> list[Quantity]:
    if language != "en":
        return [_foreign(text, found) for found in numerals.FOREIGN_NUMBER.finditer(text)]
    pieces = list(numerals.PIECE.finditer(text))
    found: list[Quantity] = []
    for i, piece in enumerate(pieces):
        if (word := piece[0].lower()) not in _OPENING_WORDS and not word[-1].isdecimal():
            continue
        start = piece.start()
        if found and start < found[-1].end:
            continue
        if word in _DATES:
            if _is_date(text, piece):
                found.append(Quantity(*piece.span(), "date", frozenset({_DATES[word]})))
        elif dates := [*_numeric_date(text, start), *_clock(text, start)]:
            found += dates
        elif numeral := _numeral(text, pieces[i : i + 14]):
            found.append(_measure(text, start, numeral))
            if len(found) > 1:
                found[-2:] = _as_ratio(text, *_as_range(text, found[-2], found[-1], numeral.scale))
    return found


def _before(text: str, position: int, size: int = 20) -> str:
    return text[max(0, position - size) : position]


def _is_date(text: str, piece: re.Match[str]) -> bool:
    if piece[0].lower() not in _ALSO_WORDS:
        return True
    return bool(
        _DATE_LEAD.search(_before(text, piece.start())) or re.match(r"\.? \d", text[piece.end() : piece.end() + 3])
    )


def _numeric_date(text: str, start: int) -> Iterator[Quantity]:
    """Its three parts. With the year last, either of the others may be the month."""
    if not (date := _NUMERIC_DATE.match(text, start)):
        return
    for group in (1, 3, 4) if date[1] else (5, 7, 8):
        value = int(date[group])
        month = {_MONTHS[value - 1]} if group in (3, 5, 7) and 1 <= value <= 12 else set()
        if month and group == 3:
            yield Quantity(*date.span(group), "date", frozenset(month), frozenset({Decimal(value)}))
        else:
            years = _full_years(value) if group == 8 and value < 100 else ()
            yield Quantity(*date.span(group), "number", frozenset({Decimal(value), *month, *years}))


def _full_years(short: int) -> frozenset[Reading]:
    return frozenset({Decimal(1900 + short), Decimal(2000 + short)})


def _clock(text: str, start: int) -> Iterator[Quantity]:
    clock = _CLOCK.match(text, start)
    if not clock or not (clock[2] or clock[4]):
        return
    hour, minute = int(clock[1]), int(clock[2] or clock[3] or 0)
    if clock[4]:
        hours = {hour % 12 + 12 * (clock[4].lower() == "p")}
    else:
        hours = {hour % 24} if hour > 12 or clock[1][0] == "0" else {hour % 12, hour % 12 + 12}
    implies = frozenset(() if minute else {Decimal(hour), Decimal(hour % 12 or 12)})
    yield Quantity(*clock.span(), "number", frozenset(f"{hour}:{minute:02}" for hour in hours), implies)


def _numeral(text: str, pieces: list[re.Match[str]]) -> Numeral | None:
    word, (start, end) = pieces[0][0].lower(), pieces[0].span()
    if word.isalpha() and (fraction := numerals.read_fraction(text, start)):
        return fraction
    is_pronoun = word == "one" and (
        _PRONOUN_LEAD.search(_before(text, start)) or text.startswith((" of ", " another"), end)
    )
    if (
        is_pronoun
        or _NO_AMOUNT.match(text, start)
        or word in ("half", "quarter")
        or (word == "zero" and text.endswith("below ", 0, start))
    ):
        return None
    return numerals.read_numeral(text, pieces, is_money=_before(text, start).rstrip().endswith(tuple("$£€¥₹")))


def _measure(text: str, start: int, numeral: Numeral) -> Quantity:
    end, readings = numeral.end, frozenset[Reading](numeral.values)
    before = _before(text, start).lower()
    units, unit_end = units_of(text, start, end)
    if text[start:end].lower() in numerals.ORDINALS:  # "the third day" is no length of time
        return Quantity(start, end, "number", readings)
    if not units and _YEAR.fullmatch(text, start, end):
        return Quantity(start, end, "number", readings)
    if not units and _SHORT_YEAR.match(text, start):
        return Quantity(start, end, "number", readings | _full_years(int(text[start : start + 2])))
    leeway = next((shares for hedge, shares in _HEDGES.items() if hedge.search(before)), _rounding(numeral))
    if numeral.is_share:
        return Quantity(start, end, "number", readings, leeway=leeway or (0.96, 1.04))
    is_negative: bool | None = True
    if not _MINUS.search(before):
        around = _before(text, start, 60) + " " + text[end : end + 40]
        is_negative = None if _FALLS.search(around.lower()) or before.endswith("\n-") else False
    noun = _COUNTED.match(text, unit_end) if not units or PERCENT in units else None
    counted = noun[1] if noun and noun[1] not in FUNCTION_WORDS else None
    implies = frozenset[Reading](
        abs(convert(-value if is_negative else value))
        for unit in units
        if (convert := _OTHER_SCALES.get(unit.name))
        for value in numeral.values
    )
    return Quantity(start, end, "number", readings, implies, leeway, units, is_negative, counted)


def _rounding(numeral: Numeral) -> tuple[float, float] | None:
    """ "1.2 million" stands for 1,234,567. "1 million" is too coarse to stand for 1,400,000 without a hedge."""
    _, digits, _ = (max(numeral.values) / numeral.scale).as_tuple()
    if numeral.scale < 10**6 or len(digits) < 2 or not any(digits):
        return None
    half = 0.499 / int("".join(map(str, digits)))
    return 1 - half, 1 + half


def _as_range(text: str, low: Quantity, high: Quantity, scale: int) -> tuple[Quantity, Quantity]:
    """The ends of a range share what only one of them spells out: "$5-8 million", "2014-15"."""
    if not _RANGE.fullmatch(text, low.end, high.start):
        return low, high
    lows, highs = ([value for value in end.readings if isinstance(value, Decimal)] for end in (low, high))
    if not lows or not highs:
        return low, high
    if _YEAR.fullmatch(text, low.start, low.end) and not low.units:
        year = {lows[0] // 100 * 100 + highs[0]} if high.end - high.start == 2 else set()
        return low, replace(high, readings=high.readings | year)
    scaled = {value * scale for value in lows if value * scale < max(highs)}
    is_dashed = not any(map(str.isalpha, text[low.end : high.start]))
    return (
        replace(low, readings=low.readings | scaled, units=low.units or high.units),
        replace(high, units=high.units or low.units, is_negative=None) if is_dashed else high,
    )


def _as_ratio(text: str, part: Quantity, whole: Quantity) -> tuple[Quantity, Quantity]:
    """ "One in five" and "1/5" answer to 20%."""
    if not _RATIO.fullmatch(text, part.end, whole.start):
        return part, whole
    shares = {
        (100 * a / b).to_integral_value()
        for a in part.readings
        for b in whole.readings
        if isinstance(a, Decimal) and isinstance(b, Decimal) and a < b <= 100
    }
    return replace(part, implies=part.implies | shares), replace(whole, implies=whole.implies | shares)


def _foreign(text: str, found: re.Match[str]) -> Quantity:
    values = frozenset[Reading](numerals.read_foreign(found).values)
    return Quantity(*found.span(), "number", values, units=units_of(text, *found.span())[0])
