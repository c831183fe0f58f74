"""Whether a source has a quantity, and has it with the same sign and unit."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from summlens.pipeline.text.quantities import Quantity, Reading
from summlens.pipeline.text.text import Text
from summlens.pipeline.text.units import PERCENT, Unit

_IMPLIED: dict[str, tuple[Reading, ...]] = {
    word: (Decimal(value),)
    for value, words in {
        0: "nil",
        1: "once single",
        2: "both twice couple pair duo fortnight",
        3: "trio",
        10: "decade",
        25: "quarter",
        50: "half",
        100: "century",
    }.items()
    for word in words.split()
} | {"noon": ("12:00",), "midday": ("12:00",), "midnight": ("0:00",)}
_ROUNDING = (0.97, 1.03)  # of a value that was converted from another unit


class Amounts:
    """The quantities of a source, by value."""

    def __init__(self, source: Text) -> None:
        self._stated: dict[Reading, set[Quantity]] = defaultdict(set)
        self._implied = {value for word in _IMPLIED.keys() & source.lower for value in _IMPLIED[word]}
        sizes: dict[Unit, list[float]] = defaultdict(list)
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
        return all(_units_clash(quantity, other) for other in same) and not (
            is_rounded or self._has_converted(quantity)
        )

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
