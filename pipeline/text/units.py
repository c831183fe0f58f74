"""What a number counts or measures."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    name: str
    size: float | None = None  # in the dimension's base unit, where they convert


PERCENT = Unit("share", "percent")
_METRE = "met(?:er|re)s?"
_SPELLINGS = {  # the first that matches counts
    rf"km/h|kph|kmh|(?:km|kilo{_METRE}) (?:per|an) hour": [Unit("speed", "km/h", 1)],
    r"mph|miles (?:per|an) hour": [Unit("speed", "mph", 1.609)],
    r"knots?": [Unit("speed", "knot", 1.852)],
    rf"(?:square|sq\.?) (?:kms?|kilo{_METRE})|km[²2]": [Unit("area", "km²", 1e6)],
    r"(?:square|sq\.?) mi(?:les?)?": [Unit("area", "mi²", 2.59e6)],
    rf"(?:square|sq\.?) (?:{_METRE}|m)|m²": [Unit("area", "m²", 1)],
    r"(?:square|sq\.?) (?:f(?:ee|oo)?t)": [Unit("area", "ft²", 0.0929)],
    r"acres?": [Unit("area", "acre", 4047)],
    r"hectares?|ha": [Unit("area", "hectare", 1e4)],
    r"kms?|kilom[eè]t(?:er|re)[sn]?": [Unit("length", "km", 1000)],
    rf"cm|centi{_METRE}": [Unit("length", "cm", 0.01)],
    rf"mm|milli{_METRE}": [Unit("length", "mm", 0.001)],
    _METRE: [Unit("length", "m", 1)],
    r"miles?|mi|meilen": [Unit("length", "mile", 1609.3)],
    r"yards?|yds?": [Unit("length", "yard", 0.9144)],
    r"f(?:ee|oo)?t": [Unit("length", "foot", 0.3048)],
    r"inch(?:es)?": [Unit("length", "inch", 0.0254)],
    r"kgs?|kilo(?:gram(?:me)?)?s?": [Unit("mass", "kg", 1000)],
    r"mg|milligram(?:me)?s?": [Unit("mass", "mg", 0.001)],
    r"mcg|[µμ]g|microgram(?:me)?s?": [Unit("mass", "µg", 1e-6)],
    r"(?-i:g)|gram(?:me)?s?": [Unit("mass", "g", 1)],
    r"(?:metric )?ton(?:ne)?s?": [Unit("mass", "ton", 1e6)],
    r"lbs?": [Unit("mass", "lb", 453.6)],
    r"pounds?": [Unit("mass", "lb", 453.6), Unit("money", "pound")],
    r"stone(?![ -][a-z]+s\b)": [Unit("mass", "stone", 6350)],
    r"oz|ounces?": [Unit("mass", "oz", 28.35)],
    r"ml|millilit(?:er|re)s?": [Unit("volume", "ml", 0.001)],
    r"l|lit(?:er|re)s?": [Unit("volume", "litre", 1)],
    r"gallons?": [Unit("volume", "gallon", 3.785)],
    r"tsp|teaspoons?": [Unit("volume", "teaspoon", 0.005)],
    r"tbsp|tablespoons?": [Unit("volume", "tablespoon", 0.015)],
    r"seconds|secs?": [Unit("time", "second", 1)],
    r"minutes?|mins?": [Unit("time", "minute", 60)],
    r"hours?|hrs?": [Unit("time", "hour", 3600)],
    r"days?": [Unit("time", "day", 86_400)],
    r"weeks?": [Unit("time", "week", 604_800)],
    r"months?": [Unit("time", "month", 2_629_800)],
    r"years?|yrs?": [Unit("time", "year", 31_557_600)],
    r"decades?": [Unit("time", "decade", 315_576_000)],
    r"(?:[°º] ?|degrees? )(?:c|celsius|centigrade)|celsius|℃|(?-i:C)": [Unit("temperature", "°C")],
    r"(?:[°º] ?|degrees? )(?:f|fahrenheit)|fahrenheit|℉|(?-i:F)": [Unit("temperature", "°F")],
    **{
        rf"{letter}{symbol}|{prefix}{word}s?": [Unit(word, prefix + word, 1000**power)]
        for symbol, word in (("b", "byte"), ("bps", "bit"), ("wh", "watt[ -]hour"), ("w", "watt"), ("hz", "hertz"))
        for power, (letter, prefix) in enumerate(zip("kmgt", ("kilo", "mega", "giga", "tera"), strict=True))
    },
    r"(?:percentage|percent|%)[ -]?points?|pp|ppts?|prozentpunkten?|points? de pourcentage": [
        Unit("share", "point", 1)
    ],
    r"basis points?|bps": [Unit("share", "basis point", 0.01)],
    r"[%％]|per ?cent|pct|pc|pour ?cent|prozent|por ciento": [PERCENT],
    r"\$|(?:(?:us|u\.s\.|australian|canadian) )?dollars?|usd|aud|cad|nzd|ドル|美元|d[óo]lares|доллар\w*": [
        Unit("money", "dollar")
    ],
    r"€|euros?|eur|ユーロ|欧元|евро": [Unit("money", "euro")],
    r"£|gbp|sterling": [Unit("money", "pound")],
    r"¥": [Unit("money", "yen"), Unit("money", "yuan")],
    r"yen|jpy|円": [Unit("money", "yen")],
    r"yuan|renminbi|rmb|cny": [Unit("money", "yuan")],
    r"₹|rupees?|rs\.?|inr": [Unit("money", "rupee")],
    r"(?:swiss )?francs?|chf": [Unit("money", "franc")],
    r"₽|ro?ubles?|руб\w*": [Unit("money", "rouble")],
    r"pesos?": [Unit("money", "peso")],
    r"₩|krw|(?<=on )won|(?:south )?korean won": [Unit("money", "won")],
    r"kron(?:a|or|er?)|sek|nok|dkk": [Unit("money", "krone")],
    r"cents?": [Unit("money", "cent")],
    r"pence|(?<=\d)p(?!\.m)": [Unit("money", "penny")],
}
_UNITS = [frozenset(units) for units in _SPELLINGS.values()]
_ANY = "|".join(f"({spelling})" for spelling in _SPELLINGS)
_AFTER = re.compile(rf"(?:\s{{0,3}}|-| - | d['’e] ?)(?:{_ANY})(?![a-zà-ÿ\d'’])", re.IGNORECASE)
_BEFORE = re.compile(r"(?:[$€£¥₹₽₩]|\b(?:usd|aud|cad|nzd|eur|gbp|jpy|rmb|cny|inr|chf|rs\.?))(?= {0,3}[-−]?$)", re.I)
_SHORT_METRE = re.compile(r" m(?![\w/²])|(?<=\dm)(?= (?:high|tall|long|wide|deep|away|above|below)\b)")


def is_unit(word: str) -> bool:
    return bool(_AFTER.fullmatch(word))


def units_of(text: str, start: int, end: int) -> tuple[frozenset[Unit], int]:
    """The units that a number may have ("pounds" are two), and where they end."""
    before = text[max(0, start - 10) : start]
    if sign := _BEFORE.search(before):
        is_anothers = before[: sign.start()].rstrip()[-1:].isdecimal() and before.endswith(" ")  # "5 € 20 times"
        if not is_anothers and (named := _AFTER.match(sign[0])):
            return _UNITS[(named.lastindex or 0) - 1], end
    if named := _AFTER.match(text, end):
        return _UNITS[(named.lastindex or 0) - 1], named.end()
    if metre := _SHORT_METRE.match(text, end):
        return frozenset({Unit("length", "m", 1)}), metre.end()
    return frozenset(), end
