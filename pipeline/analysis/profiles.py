"""A selection's means, distributions and novel words, for each system or each value of a facet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.queries import Bins, Counts, Queries
from summlens.pipeline.analysis.selection import Selection, Sql


@dataclass(frozen=True)
class Scale:
    """Equal bins over a column, or over its base-2 logarithm."""

    bins: Bins
    logarithmic: bool = False

    @property
    def edges(self) -> NDArray[np.float64]:
        return 2**self.bins.edges if self.logarithmic else self.bins.edges.round(10)

    def place(self, sql: Sql, column: str) -> str:
        return self.bins.place(sql, f"log2(greatest({column}, 1e-9))" if self.logarithmic else column)

    def range_of(self, place: int) -> tuple[float | None, float | None]:
        """The filter that passes what a bin counts."""
        low, high = self.edges[place : place + 2].tolist()
        return low if place else None, float(np.nextafter(high, -np.inf)) if place + 1 < self.bins.count else None


class Profiles:
    """Every answer has an entry for each of `values`, in that order."""

    def __init__(self, queries: Queries, selection: Selection, by: str, most: int) -> None:
        self._queries, self._selection, self.by = queries, selection, by
        sizes = queries.tally(selection, by)
        order = [name for name in queries.store.manifest.systems if name in sizes] if by == "system" else list(sizes)
        self.values: Sequence[str | None] = order[:most]
        self.omitted = len(order) - len(self.values)

    def _rows(self, sql: Sql) -> str:
        """The selection's, with the place of each row's group."""
        column = self._queries.index.category(self.by)
        cases = "".join(
            f" WHEN {column} IS NOT DISTINCT FROM {sql.value(value)} THEN {i}" for i, value in enumerate(self.values)
        )
        where = sql.where(self._selection)
        return f"(FROM (SELECT *, CASE{cases} END AS place FROM scores WHERE {where}) WHERE place IS NOT NULL)"

    def means(self, names: Sequence[str]) -> list[list[float | None]]:
        means = ", ".join(f"avg({self._queries.index.number(name)})" for name in names)
        table = self._queries.answer(lambda q: f"SELECT {means} FROM {self._rows(q)} GROUP BY place ORDER BY place")
        return [list(row.values()) for row in table.to_pylist()]

    def histograms(self, *scales: Scale) -> Counts:
        """With a further dimension for each of `scales`. Rows that lack a value are left out."""
        columns = [self._queries.index.number(scale.bins.column) for scale in scales]
        known = " AND ".join(f"{column} IS NOT NULL" for column in columns)

        def query(q: Sql) -> str:
            places = ", ".join(scale.place(q, column) for scale, column in zip(scales, columns, strict=True))
            return f"SELECT place, {places}, count(*) FROM {self._rows(q)} WHERE {known} GROUP BY ALL"

        *places, counts = arrays(self._queries.answer(query))
        grid = np.zeros([len(self.values), *(scale.bins.count for scale in scales)], np.int64)
        grid[tuple(places)] = counts
        return grid

    def most_frequent(
        self, column: Literal["novel_name_list", "novel_phrase_list"], limit: int
    ) -> list[dict[str, int]]:
        table = self._queries.answer(
            lambda q: (
                f"SELECT place, min_by(struct_pack(value, n), (-n, value), {limit:d}) AS top FROM (SELECT place, "
                f"value, count(*) AS n FROM (SELECT place, unnest({column}) AS value FROM {self._rows(q)}) "
                "GROUP BY ALL) GROUP BY place"
            )
        )
        found = {row["place"]: {own["value"]: own["n"] for own in row["top"]} for row in table.to_pylist()}
        return [found.get(place, {}) for place in range(len(self.values))]
