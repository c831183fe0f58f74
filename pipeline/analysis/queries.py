"""What the charts, the table and the run's report ask of an index. Every answer covers every selected row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import Index, arrays
from summlens.pipeline.analysis.row_labels import RowLabels
from summlens.pipeline.analysis.row_verdicts import RowVerdicts
from summlens.pipeline.analysis.selection import EVERYTHING, Selection, Sql
from summlens.pipeline.analysis.sharing import shared
from summlens.pipeline.basics.quadrants import NAMES

Counts = NDArray[np.int64]

_LAST_LOT = 2**32 - 1


class Extent(NamedTuple):
    low: float
    high: float
    usual_high: float  # above all but a few outliers, which would squash a histogram


@dataclass(frozen=True)
class Bins:
    """Equal bins over a column. Values beyond either end fall in the bin at that end."""

    column: str
    low: float
    high: float
    count: int

    @property
    def edges(self) -> NDArray[np.float64]:
        return np.linspace(self.low, self.high, self.count + 1)

    def place(self, sql: Sql, column: str) -> str:
        """The bin of a value that is not null."""
        scaled = f"floor(({column} - {sql.value(self.low)}) * {sql.value(self.count / (self.high - self.low))} + 1e-9)"
        return f"greatest(0, least({scaled}, {self.count - 1:d}))::SMALLINT"


class Queries:
    def __init__(self, index: Index) -> None:
        self.index, self.store = index, index.store
        self.labels = RowLabels(index)
        self.verdicts = RowVerdicts(index, self.labels)
        self._ask_again = shared(256, self._ask)
        self._ask_again_large = shared(12, self._ask)

    def _ask(self, query: str, parameters: tuple[tuple[str, Any], ...], _shards: int) -> Any:
        sql = Sql(self.index)
        sql.parameters = dict(parameters)
        return self.index.ask(query, sql)

    def answer(self, query: Callable[[Sql], str], *, large: bool = False) -> Any:
        shards, sql = self.index.refresh(), Sql(self.index, self.verdicts.members)
        text = query(sql)
        return (self._ask_again_large if large else self._ask_again)(text, tuple(sql.parameters.items()), shards)

    def count(self, selection: Selection) -> int:
        return int(self.answer(lambda q: f"SELECT count(*) FROM scores WHERE {q.where(selection)}")[0][0].as_py())

    def computed(self) -> list[str]:
        """The numeric columns that hold a value."""
        firsts = (f"(SELECT true FROM scores WHERE {c} IS NOT NULL LIMIT 1)" for c in self.index.numbers.values())
        found = self.answer(lambda _: f"SELECT {', '.join(firsts)}")
        return [name for name, has in zip(self.index.numbers, found.columns, strict=True) if has[0].as_py()]

    def lacks_sources(self) -> bool:
        """Something is scored, and none of it against a source."""
        computed = self.computed()
        return "summary_words" in computed and "lexical" not in computed

    def has_quadrants(self) -> bool:
        return self.store.manifest.has_quadrants and not self.lacks_sources()

    def extent(self, name: str, selection: Selection = EVERYTHING) -> Extent:
        column = self.index.number(name)
        metric = self.store.manifest.metrics[name]
        if metric.range == (0, 1):
            return Extent(0, 1, 1)
        usual = f"quantile_disc({column}, 0.99) FILTER (key < 2000 OR lot < 2 ** 27)"
        table = self.answer(
            lambda q: f"SELECT min({column}), max({column}), {usual} FROM scores WHERE {q.where(selection)}"
        )
        low, high, usual_high = (float(column[0].as_py() or 0) for column in table.columns)
        low = min(low, 0) if metric.origin == "built-in" else low
        high = high if high > low else low + max(1, abs(low) * 1e-6)
        return Extent(low, high, usual_high if usual_high > low else high)

    def _group(self, sql: Sql, selection: Selection, name: str) -> str:
        return sql.quadrant(selection) if name == "quadrant" else self.index.category(name)

    def tally(self, selection: Selection, name: str) -> dict[str | None, int]:
        """Rows by quadrant, system or facet, the most frequent first."""
        table = self.answer(
            lambda q: (
                f"SELECT {self._group(q, selection, name)} AS value, count(*) AS n FROM scores "
                f"WHERE {q.where(selection)} GROUP BY 1 ORDER BY n DESC, value"
            )
        )
        return dict(zip(_values(table, name), table["n"].to_pylist(), strict=True))

    def quadrant_of(self, selection: Selection, values: dict[str, float | None]) -> str | None:
        """For scores that are not in the store."""

        def query(q: Sql) -> str:
            own = (f"{q.value(values[name])}::DOUBLE AS {self.index.number(name)}" for name in selection.quadrant_lines)
            return f"SELECT {q.quadrant(selection)} AS value FROM (SELECT {', '.join(own)})"

        return _values(self.answer(query), "quadrant")[0]

    def most_frequent(
        self, selection: Selection, column: Literal["flags", "novel_name_list", "novel_phrase_list"], limit: int
    ) -> dict[str, int]:
        table = self.answer(
            lambda q: (
                f"SELECT value, count(*) AS n FROM (SELECT unnest({column}) AS value FROM scores "
                f"WHERE {q.where(selection)}) GROUP BY 1 ORDER BY n DESC, value LIMIT {limit:d}"
            )
        )
        return dict(zip(*table.to_pydict().values(), strict=True))

    def means(self, selection: Selection, names: Sequence[str]) -> dict[str, float | None]:
        means = ", ".join(f"avg({self.index.number(name)})" for name in names)
        table = self.answer(lambda q: f"SELECT {means} FROM scores WHERE {q.where(selection)}")
        return {name: column[0].as_py() for name, column in zip(names, table.columns, strict=True)}

    def histogram(self, selection: Selection, *bins: Bins) -> Counts:
        """With a dimension for each of `bins`. Rows that lack a value are left out."""

        def query(q: Sql) -> str:
            columns = [self.index.number(b.column) for b in bins]
            clamped = [b.place(q, column) for column, b in zip(columns, bins, strict=True)]
            known = " AND ".join(f"{column} IS NOT NULL" for column in columns)
            return (
                f"SELECT {', '.join(clamped)}, count(*) FROM scores WHERE {known} AND {q.where(selection)} GROUP BY ALL"
            )

        *places, counts = arrays(self.answer(query))
        grid = np.zeros([b.count for b in bins], np.int64)
        grid[tuple(places)] = counts
        return grid

    def sample(
        self, selection: Selection, size: int, colour: str, outside: Selection | None = None
    ) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.float64], list[str | None]]:
        """Keys, x, y and colour groups. The same rows win every time, so zooming in only adds points."""
        x, y = self.index.number(selection.x), self.index.number(selection.y)

        def among_lowest(share: float) -> Any:
            return self.answer(
                lambda q: (
                    f"SELECT key, {x}::DOUBLE, {y}::DOUBLE, {self._group(q, selection, colour)} AS value FROM scores "
                    f"WHERE lot <= {int(share * _LAST_LOT):d} AND {x} IS NOT NULL AND {y} IS NOT NULL "
                    f"AND {q.where(selection)} AND ({q.where(outside) if outside else 'false'}) IS NOT true "
                    f"ORDER BY lot, key LIMIT {size:d}"
                )
            )

        # Sorting is most of the work, and the winners are nearly always among the lowest few lots.
        enough = 1 if outside else min(1, 1.2 * size / max(1, self.count(selection)))
        table = among_lowest(enough)
        if len(table) < size:
            table = among_lowest(1)
        keys, xs, ys = arrays(table.drop_columns("value"))
        return keys, xs, ys, _values(table, colour)

    def ordered(self, selection: Selection, sort: str | None, descending: bool) -> NDArray[np.int32]:
        """The selection's keys. Rows without a value come last, and ties keep the input's order."""
        column = "key" if sort is None else sort if sort in ("id", "system") else self.index.number(sort)
        order = f"{column} {'DESC' if descending else 'ASC'} NULLS LAST, key"
        table = self.answer(lambda q: f"SELECT key FROM scores WHERE {q.where(selection)} ORDER BY {order}", large=True)
        return arrays(table)[0]

    def rows_passing(self, selection: Selection) -> NDArray[np.bool_]:
        """For each example: one of its summaries is in the selection."""
        mask = np.zeros(self.store.manifest.examples, bool)
        mask[arrays(self.answer(lambda q: f"SELECT row FROM scores WHERE {q.where(selection)}", large=True))[0]] = True
        return mask

    def by_row(self, system: str, names: Sequence[str]) -> dict[str, NDArray[Any]]:
        """One system's columns in the input's order, with NaN for null."""
        self.store.manifest.place_of(system)
        columns = ", ".join(name if name in ("id", "fingerprint") else self.index.number(name) for name in names)
        table = self.answer(
            lambda q: f"SELECT {columns} FROM scores WHERE system = {q.value(system)} ORDER BY row", large=True
        )
        return dict(zip(names, arrays(table), strict=True))

    def rows(self, selection: Selection, keys: Sequence[int], names: Sequence[str]) -> list[dict[str, Any]]:
        """Those of `keys` that are scored, in that order, with their quadrant under the selection's lines."""
        numbers = "".join(f", {self.index.number(name)} AS n{i}" for i, name in enumerate(names))
        listed = ", ".join(f"{key:d}" for key in [*keys, -1])
        near = f"key BETWEEN {min(keys, default=0):d} AND {max(keys, default=0):d}"  # lets DuckDB skip most blocks
        table = self.answer(
            lambda q: (
                f"SELECT key, row, id, system, summary, flags, fingerprint, {q.quadrant(selection)} AS value{numbers} "
                f"FROM scores WHERE {near} AND key IN ({listed})"
            )
        )
        found = {
            row["key"]: {name: row[name] for name in ("key", "row", "id", "system", "summary", "flags", "fingerprint")}
            | {"quadrant": quadrant, "lines": list(selection.quadrant_lines.values())}
            | {"values": {name: row[f"n{i}"] for i, name in enumerate(names)}}
            for row, quadrant in zip(table.to_pylist(), _values(table, "quadrant"), strict=True)
        }
        return [found[key] for key in keys if key in found]


def _values(table: Any, name: str) -> list[str | None]:
    values: list[Any] = table["value"].to_pylist()
    return [None if i is None else NAMES[i] for i in values] if name == "quadrant" else values
