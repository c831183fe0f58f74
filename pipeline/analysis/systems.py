"""Systems side by side, and two of them on the examples that they share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection, Sql
from summlens.pipeline.analysis.unscored import CLUES, LeftOut, applies, left_out, reason, tally
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.metrics.catalogue import METRICS

HEADLINE = ("semantic", "lexical", "rouge1", "rouge2", "rougeL", "summary_words")
AT_EQUAL_COPYING = "semantic, at equal copying"

# Examples are dealt at random into groups, and the bootstrap draws groups: a million rows then cost what a thousand do.
_GROUPS = 1000
_RESAMPLES = 1000
_GROUP = f"hash(row) % {_GROUPS}"
_TIE = 1e-9
_BANDS = Bins("lexical", 0, 1, 5)
_EQUAL_COPYING = 0.1  # of `lexical`
_MAX_SLICES = 12

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval, which a single example does not have."""

    mean: float
    low: float | None
    high: float | None
    n: int


@dataclass(frozen=True)
class SystemRow:
    summaries: int
    missing: int
    means: dict[str, Estimate]
    quadrants: dict[str, float]
    left_out: LeftOut


@dataclass(frozen=True)
class Difference:
    """The second system's value less the first's."""

    estimate: Estimate
    higher: int
    lower: int

    @property
    def figures(self) -> dict[str, float | None]:
        return asdict(self.estimate) | {"higher": self.higher, "lower": self.lower}


@lru_cache(16)
def _draws(groups: int) -> NDArray[np.float32]:
    """How often each group is drawn, in each resample."""
    drawn = np.random.RandomState(0).randint(groups, size=(_RESAMPLES, groups))
    return np.stack([np.bincount(row, minlength=groups) for row in drawn]).astype(np.float32)


def estimate(sums: Numbers, counts: Numbers) -> Estimate | None:
    sums, counts = sums[counts > 0], counts[counts > 0]
    if not len(counts):
        return None
    mean = float(sums.sum() / counts.sum())
    if len(counts) < 2:
        return Estimate(mean, None, None, int(counts.sum()))
    draws = _draws(len(counts))
    low, high = np.percentile((draws @ sums) / (draws @ counts), [2.5, 97.5]).tolist()
    return Estimate(mean, low, high, int(counts.sum()))


def expected_metrics(queries: Queries) -> list[str]:
    """Those that have a value, and those whose total lack needs explaining."""
    expected = {*queries.computed(), "summary_words"}
    if queries.store.manifest.has_quadrants:
        expected.add("semantic")
    return [name for name in METRICS if name in expected]


def headline_metrics(queries: Queries) -> list[str]:
    expected = expected_metrics(queries)
    return [name for name in HEADLINE if name in expected]


def system_rows(queries: Queries, selection: Selection, metrics: Sequence[str]) -> dict[str, SystemRow]:
    totals = "".join(f", sum({c})::DOUBLE, count({c})" for c in map(queries.index.number, metrics))

    def query(q: Sql) -> str:
        placed = ", ".join(f"count(*) FILTER (place = {i})" for i in range(len(NAMES)))
        return (
            f"SELECT system, count(*), count(*) FILTER (summary_words IS NULL), {placed}{totals} "
            f"FROM (SELECT *, {q.quadrant(selection)} AS place FROM scores WHERE {q.where(selection)}) "
            f"GROUP BY system, {_GROUP} ORDER BY system, {_GROUP}"
        )

    systems, *columns = arrays(queries.answer(query))
    gaps, rows = left_out(queries, selection, metrics), {}
    for system in selection.systems or queries.store.manifest.systems:
        count, missing, *rest = (column[systems == system] for column in columns)
        placed, sums = [int(part.sum()) for part in rest[: len(NAMES)]], rest[len(NAMES) :]
        means = {name: estimate(sums[2 * i], sums[2 * i + 1]) for i, name in enumerate(metrics)}
        shares = {name: n / sum(placed) for name, n in zip(NAMES, placed, strict=True) if sum(placed)}
        known = {name: mean for name, mean in means.items() if mean}
        rows[system] = SystemRow(int(count.sum()), int(missing.sum()), known, shares, gaps[system])
    return rows


def support_by_copying(queries: Queries, selection: Selection) -> dict[str, list[tuple[float, Estimate]]]:
    """For each system, its mean `lexical` and `semantic` within each band of `lexical` that it has."""
    table = queries.answer(
        lambda q: (
            f"SELECT system, {_BANDS.place(q, 'lexical')} AS band, sum(lexical), sum(semantic), count(*) FROM scores "
            f"WHERE semantic IS NOT NULL AND {q.where(selection)} GROUP BY system, band, {_GROUP} ORDER BY {_GROUP}"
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
        listed = "".join(f", {column} AS c{i}" for i, column in enumerate(columns))
        passes = q.where(self.selection.without("systems"))
        a, b = (
            f"(SELECT row, key, {passes} AS passes{listed} FROM scores WHERE system = {q.value(system)})"
            for system in (self.first, self.second)
        )
        return f"(SELECT a.row, b.key, a, b FROM {a} a JOIN {b} b USING (row) WHERE a.passes OR b.passes)"

    def differences(self, metrics: Sequence[str]) -> dict[str, Difference]:
        columns = [self.queries.index.number(name) for name in metrics]
        totals = ", ".join(_totals(f"(b.c{i} - a.c{i})") for i in range(len(columns))) or "1"
        table = self.queries.answer(
            lambda q: f"SELECT {totals} FROM {self._joined(q, columns)} GROUP BY {_GROUP} ORDER BY {_GROUP}"
        )
        found = arrays(table)
        return {name: own for i, name in enumerate(metrics) if (own := _difference(found[4 * i : 4 * i + 4]))}

    def left_out(self, metrics: Sequence[str]) -> LeftOut:
        """The pairs in which one has no value. Where neither has, the reason is the second's."""
        metrics = [name for name in metrics if applies(name, self.first) and applies(name, self.second)]
        columns = [CLUES, *map(self.queries.index.number, metrics)]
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
        table = self.queries.answer(
            lambda q: (
                f"SELECT {_totals('(b.c0 - a.c0)')} FROM {self._joined(q, ['semantic', 'lexical'])} "
                f"WHERE abs(b.c1 - a.c1) <= {_EQUAL_COPYING + _TIE} GROUP BY {_GROUP} ORDER BY {_GROUP}"
            )
        )
        return _difference(arrays(table))

    def by_slice(self, metric: str, name: str) -> dict[str, Difference]:
        """Within each value of a facet (the most frequent ones), or within each fifth of a numeric column's range."""
        index = self.queries.index
        titles: dict[Any, str]
        if name in index.categories:
            titles = {value: value or "(none)" for value in list(self.queries.tally(EVERYTHING, name))[:_MAX_SLICES]}
            bins = None
        else:
            bins = Bins(name, *self.queries.extent(name)[:2], 5)
            titles = {str(i): f"{bins.edges[i]:,.4g} to {bins.edges[i + 1]:,.4g}" for i in range(5)} | {None: "(none)"}

        def query(q: Sql) -> str:
            column = index.category(name) if bins is None else index.number(name)
            part = (
                column if bins is None else f"CASE WHEN {column} IS NOT NULL THEN {bins.place(q, column)}::VARCHAR END"
            )
            joined = self._joined(q, [index.number(metric), part])
            return f"SELECT b.c1, {_totals('(b.c0 - a.c0)')} FROM {joined} GROUP BY b.c1, {_GROUP} ORDER BY {_GROUP}"

        parts, *totals = arrays(self.queries.answer(query))
        found = {title: _difference([column[parts == value] for column in totals]) for value, title in titles.items()}
        return {title: difference for title, difference in found.items() if difference}

    def transitions(self) -> dict[tuple[str, str], int]:
        """How many examples go from each quadrant under the first system to each under the second."""
        table = self.queries.answer(
            lambda q: (
                f"SELECT a.c0, b.c0, count(*) FROM {self._joined(q, [q.quadrant(self.selection)])} "
                "WHERE a.c0 IS NOT NULL AND b.c0 IS NOT NULL GROUP BY ALL"
            )
        )
        return {(NAMES[a], NAMES[b]): int(count) for a, b, count in zip(*arrays(table), strict=True)}

    def worst_first(self, metric: str) -> NDArray[np.int32]:
        """The keys of the second system's summaries, from its largest regression to its largest gain."""
        column = self.queries.index.number(metric)
        direction = "DESC" if metric in METRICS and METRICS[metric].better == "lower" else "ASC"
        table = self.queries.answer(
            lambda q: (
                f"SELECT key FROM {self._joined(q, [column])} WHERE b.c0 - a.c0 IS NOT NULL "
                f"ORDER BY b.c0 - a.c0 {direction}, row"
            ),
            large=True,
        )
        return arrays(table)[0]


def _totals(change: str) -> str:
    signs = f"count(*) FILTER ({change} > {_TIE}), count(*) FILTER ({change} < -{_TIE})"
    return f"sum({change})::DOUBLE, count({change}), {signs}"


def _difference(totals: Sequence[Numbers]) -> Difference | None:
    sums, counts, higher, lower = totals
    mean = estimate(sums, counts)
    return Difference(mean, int(higher.sum()), int(lower.sum())) if mean else None
