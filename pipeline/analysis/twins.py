"""Groups of examples with the same source or nearly, and where they straddle a split or two inputs."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from summlens.pipeline.analysis.index import OWN, arrays
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.reader import StoreReader
from summlens.pipeline.text.text import Bools, Ints

_FIRST_METHOD = 4  # stores of earlier methods have no twins, whatever their format
_SPLIT_COLUMN = re.compile(r"(?:.*[._ ])?(?:split|partition|fold)s?(?:[._ ]name)?", re.IGNORECASE)
_TRAINING = re.compile(r"(?<![a-z])train(?:ing)?(?![a-z])", re.IGNORECASE)
_HELD_OUT = re.compile(r"(?<![a-z])(?:test(?:ing)?|dev|val(?:id|idation)?|eval|holdout)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Leak:
    """The groups that have more than one value in a column."""

    column: str
    groups: int
    sides: dict[str, int]  # their examples by value, with any that sounds like training data first

    @property
    def headline(self) -> str:
        verb = "is" if self.groups == 1 else "are"
        return f"{counted(self.groups, 'source')} {verb} in more than one {self.column.removeprefix(OWN)}"

    @property
    def sentence(self) -> str:
        sides = ", ".join(f"{count:,} in {value}" for value, count in list(self.sides.items())[:6])
        return f"{self.headline}, exactly or nearly: {sides}{', and others' if len(self.sides) > 6 else ''}."


class Twins:
    """The arrays have an entry for each example that is in a group, in the input's order."""

    def __init__(self, queries: Queries, system: str) -> None:
        self._queries, self._system = queries, system
        self._values = cache(self._read_values)
        later, earlier = arrays(queries.answer(self._pairs))
        self.rows: Ints = np.union1d(later, earlier).astype(np.intp)
        firsts = np.arange(len(self.rows))
        firsts[self.rows.searchsorted(later)] = self.rows.searchsorted(earlier)
        while (firsts != firsts[firsts]).any():
            firsts = firsts[firsts]
        self.groups: Ints = self.rows[firsts]  # each is known by its first row

    def _pairs(self, sql: Sql) -> str:
        return f"SELECT row, twin FROM scores WHERE twin IS NOT NULL AND system = {sql.value(self._system)}"

    def _read_values(self, column: str) -> tuple[list[str], Ints]:
        """A facet's values, and each member's place among them. It is -1 without a value, or before it is scored."""
        facet = self._queries.index.category(column)
        table = self._queries.answer(
            lambda q: (
                f"WITH pairs AS ({self._pairs(q)}) SELECT row, {facet} AS value FROM scores "
                f"WHERE system = {q.value(self._system)} AND {facet} IS NOT NULL "
                "AND row IN (SELECT row FROM pairs UNION SELECT twin FROM pairs) ORDER BY row"
            )
        )
        encoded, places = table["value"].combine_chunks().dictionary_encode(), np.full(len(self.rows), -1)
        places[self.rows.searchsorted(table["row"].to_numpy())] = encoded.indices.to_numpy()
        return encoded.dictionary.to_pylist(), places

    def splits(self) -> list[str]:
        """The facets that part a dataset: its inputs, and a column that is named or filled as a split is."""

        def is_split(column: str) -> bool:
            if column == self._queries.store.manifest.input_facet or _SPLIT_COLUMN.fullmatch(column.removeprefix(OWN)):
                return True
            values = "\n".join(filter(None, tally := self._queries.tally(Selection(systems=(self._system,)), column)))
            return len(tally) <= 10 and bool(_TRAINING.search(values) and _HELD_OUT.search(values))

        own = [column for column in self._queries.index.categories if column.startswith(OWN)]
        return list(filter(is_split, own))

    def leaks(self, among: Bools | None = None) -> list[Leak]:
        """`among` has an entry for each example, and leaves the others out."""
        found = []
        for column in self.splits() if len(self.rows) else ():
            values, places = self._values(column)
            is_counted = places >= 0 if among is None else (places >= 0) & among[self.rows]
            groups, places = self.groups[is_counted], places[is_counted]
            distinct, sides = np.unique(np.unique(groups * len(values) + places) // len(values), return_counts=True)
            if len(straddling := distinct[sides > 1]):
                counts = np.bincount(places[np.isin(groups, straddling)], minlength=len(values)).tolist()
                by_value = sorted(zip(values, counts, strict=True), key=lambda own: not _TRAINING.search(own[0]))
                found.append(Leak(column, len(straddling), {value: count for value, count in by_value if count}))
        return found

    def leaking(self, column: str, training: Collection[str]) -> Ints:
        """The rows with one of these values whose group has a row with another value too."""
        values, places = self._values(column)
        is_training = np.isin(places, [place for place, value in enumerate(values) if value in training])
        return self.rows[is_training & np.isin(self.groups, self.groups[~is_training & (places >= 0)])]

    def of(self, row: int) -> Ints:
        """The other rows of its group."""
        return np.asarray(self.rows[np.isin(self.groups, self.groups[self.rows == row]) & (self.rows != row)])

    def sides(self, column: str, rows: Ints | list[int]) -> list[str | None]:
        """The values of some members in a facet."""
        values, places = self._values(column)
        return [values[place] if place >= 0 else None for place in places[self.rows.searchsorted(rows)].tolist()]


def twins_in(queries: Queries, system: str) -> Twins:
    """The system matters only for a facet that differs between an example's summaries."""
    return _twins_in(queries, system, queries.index.refresh())


@lru_cache(2)
def _twins_in(queries: Queries, system: str, _revision: int) -> Twins:
    return Twins(queries, system)


def require_twins(store: StoreReader) -> None:
    if int(store.manifest.signature["method"]) < _FIRST_METHOD:
        raise SummLensError(
            f"The store {store.folder} was scored before near-duplicates were looked for.\n"
            "Score it again with --rescore and no input: summlens score -o STORE --rescore"
        )


def leak_sentences(queries: Queries) -> list[str]:
    """For the end of a run, and for reports."""
    return [leak.sentence for leak in twins_in(queries, queries.store.manifest.systems[0]).leaks()]
