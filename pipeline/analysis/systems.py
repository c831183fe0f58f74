"""Systems side by side, and two of them on the examples that they share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.compared import IS_EXPECTED, SHARES, column, described
from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.intervals import GROUP, Estimate, estimate
from summlens.pipeline.analysis.powered import wilson
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.analysis.unscored import CLUES, LeftOut, applies, left_out, reason, tally
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.basics.shapes import Numbers

_TIE = 1e-9
_BANDS = Bins("lexical", 0, 1, 5)
_EQUAL_COPYING = 0.1  # of `lexical`
_EQUAL_LENGTH = 0.2  # of the longer summary's words


@dataclass(frozen=True)
class SystemRow:
    summaries: int
    missing: int
    means: dict[str, Estimate]
    quadrants: dict[str, float]
    left_out: LeftOut


@dataclass(frozen=True)
class Difference:
    """The second system's value minus the first's."""

    estimate: Estimate
    higher: int
    lower: int
    first_mean: float  # on the same examples

    @property
    def figures(self) -> dict[str, float | None]:
        return asdict(self.estimate) | {"higher": self.higher, "lower": self.lower, "first_mean": self.first_mean}


def system_rows(queries: Queries, selection: Selection, metrics: Sequence[str]) -> dict[str, SystemRow]:
    totals = "".join(f", sum({c})::DOUBLE, count({c})" for c in (column(queries, name) for name in metrics))
    lacks = column(queries, "missing")

    def query(q: Sql) -> str:
        placed = ", ".join(f"count(*) FILTER (place = {i})" for i in range(len(NAMES)))
        return (
            f"SELECT system, count({lacks}), count(*) FILTER ({lacks} = 1), {placed}{totals} "
            f"FROM (SELECT *, {q.quadrant(selection)} AS place FROM scores WHERE {q.where(selection)}) "
            f"GROUP BY system, {GROUP} ORDER BY system, {GROUP}"
        )

    systems, *columns = arrays(queries.answer(query))
    gaps, rows = left_out(queries, selection, metrics), {}
    for system in selection.systems or queries.store.manifest.systems:
        count, missing, *rest = (values[systems == system] for values in columns)
        placed, sums = [int(part.sum()) for part in rest[: len(NAMES)]], rest[len(NAMES) :]
        means = {name: estimate(sums[2 * i], sums[2 * i + 1]) for i, name in enumerate(metrics)}
        shares = {name: n / sum(placed) for name, n in zip(NAMES, placed, strict=True) if sum(placed)}
        known = {name: _in_range(queries, name, mean) for name, mean in means.items() if mean}
        rows[system] = SystemRow(int(count.sum()), int(missing.sum()), known, shares, gaps[system])
    return rows


def _in_range(queries: Queries, metric: str, mean: Estimate) -> Estimate:
    """A share gets Wilson's interval: Student's would be sure of a share of 0."""
    ends = wilson(mean.mean, mean.n)[1:] if metric in SHARES else (mean.low, mean.high)
    if ends[0] is None or ends[1] is None:
        return mean
    least, most = described(queries.store.manifest, metric).range
    low, high = ends[0] if least is None else max(ends[0], least), ends[1] if most is None else min(ends[1], most)
    return Estimate(mean.mean, float(min(low, mean.mean)), float(max(high, mean.mean)), mean.n)


def strangers(queries: Queries) -> dict[str, list[str]]:
    """For each system, those with which it shares no example, as where a store holds two datasets."""
    written = "FROM scores WHERE summary_words IS NOT NULL"
    systems, counts = arrays(queries.answer(lambda _: f"SELECT system, count(*) {written} GROUP BY system"))
    if len(systems) < 2 or np.sort(counts)[:2].sum() > queries.store.manifest.examples:
        return {}
    table = queries.answer(lambda _: f"SELECT DISTINCT list_sort(list(system)) AS names {written} GROUP BY row")
    together = [set(names) for names in table["names"].to_pylist()]
    return {name: sorted(set(systems).difference(*(own for own in together if name in own))) for name in systems}


def support_by_copying(queries: Queries, selection: Selection) -> dict[str, list[tuple[float, Estimate]]]:
    """For each system, its mean `lexical` and `semantic` within each band of `lexical` that it has."""
    table = queries.answer(
        lambda q: (
            f"SELECT system, {_BANDS.place(q, 'lexical')} AS band, sum(lexical), sum(semantic), count(*) FROM scores "
            f"WHERE semantic IS NOT NULL AND {q.where(selection)} GROUP BY system, band, {GROUP} ORDER BY {GROUP}"
        )
    )
    systems, bands, copying, sums, counts = arrays(table)
    return {
        system: [
            (float(copying[own].sum()) / support.n, support)
            for own in ((systems == system) & (bands == band) for band in range(_BANDS.count))
            if (support := estimate(sums[own], counts[own]))
        ]
        for system in selection.systems or queries.store.manifest.systems
    }


@dataclass(frozen=True)
class Pairing:
    """Examples where either system's summary is in the selection. Both would hide where they differ."""

    queries: Queries
    selection: Selection
    first: str
    second: str

    def _joined(self, q: Sql, columns: Sequence[str]) -> str:
        listed = "".join(f", {sql} AS c{i}" for i, sql in enumerate(columns))
        passes = q.where(self.selection.without("systems"))
        a, b = (
            f"(SELECT row, key, {passes} AS passes{listed} FROM scores WHERE system = {q.value(system)})"
            for system in (self.first, self.second)
        )
        return f"(SELECT a.row, b.key, a, b FROM {a} a JOIN {b} b USING (row) WHERE a.passes OR b.passes)"

    def _totals(
        self, columns: Sequence[str], pairs: Sequence[tuple[str, str]], where: str = "true"
    ) -> list[Difference | None]:
        """A difference for each of `pairs`, which are SQL for the first system's value and the second's."""
        totals = ", ".join(
            f"sum({b} - {a})::DOUBLE, count({b} - {a}), count(*) FILTER ({b} - {a} > {_TIE}), "
            f"count(*) FILTER ({a} - {b} > {_TIE}), coalesce(sum({a}) FILTER ({b} IS NOT NULL), 0)::DOUBLE"
            for a, b in pairs
        )
        found = arrays(
            self.queries.answer(
                lambda q: (
                    f"SELECT {totals or 1} FROM {self._joined(q, columns)} WHERE {where} "
                    f"GROUP BY {GROUP} ORDER BY {GROUP}"
                )
            )
        )
        return [_difference(*found[5 * i : 5 * i + 5]) for i in range(len(pairs))]

    def differences(self, metrics: Sequence[str]) -> dict[str, Difference]:
        columns = [column(self.queries, name) for name in metrics]
        found = self._totals(columns, [(f"a.c{i}", f"b.c{i}") for i in range(len(metrics))])
        return {name: own for name, own in zip(metrics, found, strict=True) if own}

    def with_failures(self, metric: str, *, higher_is_better: bool) -> Difference | None:
        """Where only one system has a value, the other counts as the worst in the metric's range, or else in the store.

        A user's own column may be filled in for some summaries only, so there only a missing output counts.
        """
        info, values = described(self.queries.store.manifest, metric), column(self.queries, metric)
        end, extreme = (info.range[0], "min") if higher_is_better else (info.range[1], "max")
        worst = f"(SELECT {extreme}({values}) FROM scores)" if end is None else f"{end:f}::DOUBLE"
        counts = "true" if info.origin == "built-in" else "summary_words IS NULL"
        columns = [values, f"coalesce({values}, CASE WHEN {counts} AND {IS_EXPECTED} THEN {worst} END)"]
        return self._totals(columns, [("a.c1", "b.c1")], "a.c0 IS NOT NULL OR b.c0 IS NOT NULL")[0]

    def left_out(self, metrics: Sequence[str]) -> LeftOut:
        """The pairs in which one has no value. Where neither has, the reason is the second's."""
        metrics = [name for name in metrics if applies(name, self.first) and applies(name, self.second)]
        columns = [CLUES, *(column(self.queries, name) for name in metrics)]
        gaps = "".join(
            f", count(*) - count(b.c{i}) AS b{i}, count(b.c{i}) FILTER (a.c{i} IS NULL) AS a{i}"
            for i in range(1, len(columns))
        )
        groups = self.queries.answer(
            lambda q: f"SELECT a.c0 AS a0, b.c0 AS b0{gaps} FROM {self._joined(q, columns)} GROUP BY a.c0, b.c0"
        ).to_pylist()
        return {
            name: found
            for i, name in enumerate(metrics, 1)
            if (found := tally((reason(name, **g[f"{side}0"]), g[f"{side}{i}"]) for g in groups for side in "ab"))
        }

    def at_equal_copying(self) -> Difference | None:
        """In `semantic`, on the examples where the two copy about as much."""
        alike = f"abs(b.c1 - a.c1) <= {_EQUAL_COPYING + _TIE}"
        return self._totals(["semantic", "lexical"], [("a.c0", "b.c0")], alike)[0]

    def at_equal_length(self) -> Difference | None:
        """In `semantic`, on the examples where the two write about as much."""
        alike = f"abs(b.c1 - a.c1) <= {_EQUAL_LENGTH} * greatest(a.c1, b.c1)"
        return self._totals(["semantic", "summary_words"], [("a.c0", "b.c0")], alike)[0]

    def transitions(self) -> dict[tuple[str, str], int]:
        """How many examples go from each quadrant under the first system to each under the second."""
        table = self.queries.answer(
            lambda q: (
                f"SELECT a.c0, b.c0, count(*) FROM {self._joined(q, [q.quadrant(self.selection)])} "
                "WHERE a.c0 IS NOT NULL AND b.c0 IS NOT NULL GROUP BY ALL"
            )
        )
        return {(NAMES[a], NAMES[b]): int(count) for a, b, count in zip(*arrays(table), strict=True)}

    def _sign(self, metric: str, higher_is_better: bool | None) -> int:
        """Unless it is given, the store says which way is better."""
        if higher_is_better is None:
            higher_is_better = described(self.queries.store.manifest, metric).better != "lower"
        return 1 if higher_is_better else -1

    def worst_first(self, metric: str, *, higher_is_better: bool | None = None) -> NDArray[np.int32]:
        """The keys of the second system's summaries, from its largest regression to its largest gain."""
        direction = "ASC" if self._sign(metric, higher_is_better) > 0 else "DESC"
        table = self.queries.answer(
            lambda q: (
                f"SELECT key FROM {self._joined(q, [column(self.queries, metric)])} WHERE b.c0 - a.c0 IS NOT NULL "
                f"ORDER BY b.c0 - a.c0 {direction}, row"
            ),
            large=True,
        )
        return arrays(table)[0]

    def regressions(
        self, metric: str, most: int, *, higher_is_better: bool | None = None
    ) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        """Both systems' rows where the second is worse, from the worst."""
        queries = self.queries
        keys = self.worst_first(metric, higher_is_better=higher_is_better)[:most]
        after = queries.rows(self.selection, keys.tolist(), [metric])
        before = queries.rows(self.selection, [queries.index.key(row["row"], self.first) for row in after], [metric])
        sign = self._sign(metric, higher_is_better)
        pairs = zip(before, after, strict=True)
        return [(a, b) for a, b in pairs if sign * (a["values"][metric] - b["values"][metric]) > _TIE]


def _difference(sums: Numbers, counts: Numbers, higher: Numbers, lower: Numbers, firsts: Numbers) -> Difference | None:
    if mean := estimate(sums, counts):
        return Difference(mean, int(higher.sum()), int(lower.sum()), float(firsts.sum()) / mean.n)
    return None
