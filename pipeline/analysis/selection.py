"""Which summaries are meant. The one place where that becomes SQL."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.basics.quadrants import COPYING, NAMES, SUPPORT, quadrant_sql
from summlens.pipeline.basics.strict import Strict

VERDICTS = ("unfaithful", "faithful", "not_judged")  # a judge's, on a summary that it was asked about


class Polygon(Strict):
    x: str
    y: str
    points: tuple[tuple[float, float], ...] = Field(min_length=3, max_length=2000)

    def holds(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.bool_]:
        """By the even-odd rule. Points are sorted by height, so that an edge visits only those beside it."""
        order = np.argsort(y)
        x, y = x[order], y[order]
        inside = np.zeros(len(x), bool)
        for (x1, y1), (x2, y2) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            if y1 != y2:
                band = slice(*y.searchsorted(sorted([y1, y2])))
                inside[band] ^= x[band] < x1 + (y[band] - y1) * ((x2 - x1) / (y2 - y1))
        held = np.empty_like(inside)
        held[order] = inside
        return held


class Search(Strict):
    text: str
    within: Literal["summary", "source"]


class Topic(Strict):
    """The sources whose opening has some of these words."""

    words: tuple[str, ...]


class Transition(Strict):
    """The examples that one system puts in one quadrant, and another system in another."""

    systems: tuple[str, str]
    quadrants: tuple[str, str]


class Selection(Strict):
    """A summary must pass every filter that is set, and any one of a filter's values."""

    x: str = "lexical"
    y: str = "semantic"
    lines: dict[str, float] = {}
    systems: tuple[str, ...] = ()
    quadrants: tuple[str, ...] = ()
    ranges: dict[str, tuple[float | None, float | None]] = {}  # both ends belong to a range; None leaves one open
    facets: dict[str, tuple[str | None, ...]] = {}
    flags: tuple[str, ...] = ()
    polygon: Polygon | None = None
    search: str = ""
    search_in: Literal["summary", "source"] = "summary"
    novel_name: str = ""
    novel_phrase: str = ""
    topic: tuple[str, ...] = Field(default=(), max_length=50)  # its words
    transition: Transition | None = None
    verdicts: tuple[str, ...] = ()
    verdicts_until: tuple[str, int] | None = None  # a log of verdicts, and the last of its rows that counts

    @property
    def quadrant_lines(self) -> dict[str, float]:
        """The two columns that make the quadrants, with their lines: the axes, unless that makes the names untrue."""
        x, y = (self.x, self.y) if self.x in COPYING and self.y in SUPPORT else ("lexical", "semantic")
        return {x: self.lines.get(x, COPYING[x]), y: self.lines.get(y, SUPPORT[y])}

    @property
    def filters_anything(self) -> bool:
        return any(getattr(self, field) for field in FILTERS)

    @property
    def numbers_read(self) -> set[str]:
        """The columns without which a summary cannot pass."""
        lasso = {self.polygon.x, self.polygon.y} if self.polygon else set()
        return {*self.ranges, *lasso, *(self.quadrant_lines if self.quadrants or self.transition else ())}

    def without(self, *fields: str) -> Selection:
        return self.model_copy(update={field: Selection.model_fields[field].default for field in fields})

    def within(self, name: str, low: float | None, high: float | None) -> Selection:
        """Narrowed further: a column that has a range already keeps to both."""
        old_low, old_high = self.ranges.get(name, (None, None))
        lows, highs = ([end for end in ends if end is not None] for ends in ((low, old_low), (high, old_high)))
        both = max(lows, default=None), min(highs, default=None)
        return self.model_copy(update={"ranges": self.ranges | {name: both}})

    def without_filter_on(self, name: str) -> Selection:
        """For a chart that filters by a column, and so must go on showing all of it."""
        ranges = {column: ends for column, ends in self.ranges.items() if column != name}
        facets = {column: values for column, values in self.facets.items() if column != name}
        return self.model_copy(update={"ranges": ranges, "facets": facets})


EVERYTHING = Selection()
_SETTINGS = ("x", "y", "lines", "search_in", "verdicts_until")
FILTERS = tuple(field for field in Selection.model_fields if field not in _SETTINGS)


class Table(Protocol):
    def number(self, name: str) -> str:
        """The SQL name of a numeric column. It raises for any other name."""

    def category(self, name: str) -> str: ...

    def members(self, test: Polygon | Search | Topic) -> bytes:
        """A bit for each key."""


class Sql:
    """The parts of one query. Every value from outside goes in as a parameter."""

    def __init__(self, table: Table, judged: Callable[[Selection], bytes] | None = None) -> None:
        """`judged` gives a bit for each key: whether it has one of a selection's verdicts."""
        self._table, self._judged = table, judged
        self.parameters: dict[str, Any] = {}

    def value(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def quadrant(self, selection: Selection) -> str:
        (x, x_line), (y, y_line) = selection.quadrant_lines.items()
        return quadrant_sql(self._table.number(x), self._table.number(y), self.value(x_line), self.value(y_line))

    def where(self, selection: Selection) -> str:
        return " AND ".join(f"({condition})" for condition in self._conditions(selection)) or "true"

    def _conditions(self, s: Selection) -> Iterator[str]:
        _check("quadrant", s.quadrants, NAMES)
        _check("flag", s.flags, tuple(FLAGS))
        _check("verdict", s.verdicts, VERDICTS)
        if s.quadrants:
            yield f"{self.quadrant(s)} IN ({', '.join(str(NAMES.index(name)) for name in s.quadrants)})"
        for name, values in {**s.facets, "system": s.systems}.items():
            if values:
                column = self._table.category(name)
                yield " OR ".join(f"{column} IS NOT DISTINCT FROM {self.value(value)}" for value in values)
        for name, (low, high) in s.ranges.items():
            ends = self.value(-np.inf if low is None else low), self.value(np.inf if high is None else high)
            yield f"{self._table.number(name)} BETWEEN {ends[0]} AND {ends[1]}"
        if s.flags:
            yield " OR ".join(f"list_contains(flags, {self.value(flag)})" for flag in s.flags)
        for column, phrase in (("novel_name_list", s.novel_name), ("novel_phrase_list", s.novel_phrase)):
            if phrase:
                yield f"list_contains({column}, {self.value(phrase)})"
        for system, quadrant in zip(s.transition.systems, s.transition.quadrants, strict=True) if s.transition else ():
            side = Selection(x=s.x, y=s.y, lines=s.lines, systems=(system,), quadrants=(quadrant,))
            yield f"row IN (SELECT row FROM scores WHERE {self.where(side)})"
        search = Search(text=s.search, within=s.search_in) if s.search else None
        for test in (s.polygon, search, Topic(words=s.topic) if s.topic else None):
            if test:
                yield self._among(self._table.members(test))
        if s.verdicts:
            assert self._judged, "Verdicts are asked for through Queries."
            yield self._among(self._judged(s))

    def _among(self, bits: bytes) -> str:
        return f"get_bit({self.value(bits)}::BLOB::BIT, key) = 1"


def _check(kind: str, given: tuple[str, ...], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            raise SummLensError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.")
