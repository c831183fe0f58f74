"""Whether a source has a quantity, and has it with the same sign and unit."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from summlens.pipeline.text.numerals import HAN_NUMBER, read_han
from summlens.pipeline.text.quantities import Quantity, Reading
from summlens.pipeline.text.text import Text
from summlens.pipeline.text.units import PERCENT, Unit, units_of

_IMPLIED: dict[str, tuple[Reading, ...]] = {
    word: (Decimal(value),)
    for value, words in {
        0: "nil",
        1: "once single",
        2: "both twice couple pair duo fortnight double doubled ii",
        3: "trio triple tripled iii",
        10: "decade",
        25: "quarter",
        50: "half",
        100: "century",
    }.items()
    for word in words.split()
} | {"noon": ("12:00",), "midday": ("12:00",), "midnight": ("0:00",)}
_IMPLIED |= {
    word: (Decimal(tens), Decimal(1900 + tens))
    for tens, word in zip(
        range(20, 100, 10), "twenties thirties forties fifties sixties seventies eighties nineties".split(), strict=True
    )
}
_COUNTING = {  # from two
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze",
    "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
    "pt": "dois três quatro cinco seis sete oito nove dez onze doze",
}
_UNCOUNTED = re.compile(r"\b(half )?an?(?= (?:hour|day|week|month|year|decade|mile)\b( and a half)?)")
_ROUNDING = (0.97, 1.03)  # of a value that was converted from another unit


class Amounts:
    """The quantities of a source, by value."""

    def __init__(self, source: Text) -> None:
        self._stated: dict[Reading, set[Quantity]] = defaultdict(set)
        self._implied = {value for word in _IMPLIED.keys() & source.lower for value in _IMPLIED[word]}
        sizes: dict[Unit, list[float]] = defaultdict(list)
        if source.language != "en":
            counting = enumerate(_COUNTING.get(source.language, "").split(), 2)
            self._implied |= {Decimal(value) for value, word in counting if word in source.lower}
            self._implied.update(map(read_han, HAN_NUMBER.findall(source.prose)))
        for one in _UNCOUNTED.finditer(source.prose):  # "half an hour"
            for unit in units_of(source.prose, one.start(), one.end())[0]:
                sizes[unit].append((0.5 if one[1] else 1.5 if one[2] else 1) * (unit.size or 0))
        for quantity in source.quantities:
            self._implied |= quantity.implies
            for reading in quantity.readings:
                self._stated[reading].add(replace(quantity, start=0, end=0))  # so repeats count once
            for unit in quantity.units:
                sizes[unit] += [value * unit.size for value in _values(quantity) if unit.size]
        self._values = sorted(float(value) for value in (*self._stated, *self._implied) if isinstance(value, Decimal))
        self._sizes = {unit: sorted(own) for unit, own in sizes.items()}

    def has(self, quantity: Quantity) -> bool:
        """Its value, or the same amount in another unit."""
        return (
            any(reading in self._stated for reading in quantity.readings | quantity.implies)
            or not self._implied.isdisjoint(quantity.readings)
            or any(_has_near(self._values, value, quantity.leeway) for value in _values(quantity) if quantity.leeway)
            or self._has_converted(quantity)
        )

    def conflicts(self, quantity: Quantity) -> bool:
        """It has this very value, but each time with a sign or a unit that cannot be the same."""
        same = [other for reading in quantity.readings for other in self._stated.get(reading, ())]
        if not same or not self._implied.isdisjoint(quantity.readings):
            return False
        if all(_signs_clash(quantity, other) for other in same):
            return True
        if max(_values(quantity), default=0) <= 2 and any(unit.dimension == "time" for unit in quantity.units):
            return False  # "one week" and "two days" are often counted, not copied
        is_rounded = quantity.leeway and any(
            _has_near(self._values, value, quantity.leeway, but=value) for value in _values(quantity)
        )
        is_converted = self._has_converted(quantity) or any(value in self._stated for value in quantity.implies)
        return all(_units_clash(quantity, other) for other in same) and not (is_rounded or is_converted)

    def _has_converted(self, quantity: Quantity) -> bool:
        return any(
            _has_near(sizes, value * unit.size, quantity.leeway or _ROUNDING)
            for unit in quantity.units
            for other, sizes in self._sizes.items()
            if unit.size and other.dimension == unit.dimension and other != unit
            for value in _values(quantity)
        )


def _values(quantity: Quantity) -> list[float]:
    return [float(reading) for reading in quantity.readings if isinstance(reading, Decimal)]


def _has_near(values: list[float], value: float, shares: tuple[float, float], but: float | None = None) -> bool:
    first = bisect_left(values, value * shares[0])
    return any(other <= value * shares[1] and other != but for other in values[first : first + 3])


def _signs_clash(one: Quantity, other: Quantity) -> bool:
    return {one.is_negative, other.is_negative} == {True, False}


def _units_clash(one: Quantity, other: Quantity) -> bool:
    """Units of different dimensions do not: "10 years" beside "10 miles" may have been worked out."""
    if one.units and other.units:
        return one.units.isdisjoint(other.units) and any(
            a.dimension == b.dimension for a in one.units for b in other.units
        )
    return PERCENT in one.units | other.units and one.counted is not None and one.counted == other.counted
