"""The columns that an export adds to the input's own."""

import math
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from summlens.pipeline.analysis.twins import twins_in
from summlens.pipeline.basics.quadrants import quadrant_of
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.reasons import reasons

MENDED, _REASON, _TWIN = "summlens_mended", "summlens_reason", "summlens_twin"
_SYSTEM, _QUADRANT = "summlens_system", "summlens_quadrant"


class AddedColumns:
    """How a row was mended is always said. Scores and reasons are on request."""

    def __init__(self, outcome: Outcome, *, with_scores: bool = False, with_reasons: bool = False) -> None:
        self._outcome, self._with_scores = outcome, with_scores
        self._texts: dict[str, NDArray[Any]] = {}  # with None for a row that does not get the column
        self._scores = self._scores_by_name() if with_scores else {}
        if outcome.mended.any():
            self._texts[MENDED] = self._spread({mend.how: mend.rows for mend in outcome.mends})
        if with_reasons:
            self._texts[_REASON] = self._spread(reasons(outcome))
            if outcome.recipe.one_per_source or outcome.recipe.drop_leaks:
                self._texts[_TWIN] = self._twins()

    @property
    def types(self) -> dict[str, Any]:
        metrics, types = self._outcome.queries.store.manifest.metrics, dict.fromkeys(self._texts, pa.string())
        if self._with_scores:
            types |= {_SYSTEM: pa.string()} | ({_QUADRANT: pa.string()} if "semantic" in self._scores else {})
        return types | {f"summlens_{n}": pa.int64() if metrics[n].is_count else pa.float64() for n in self._scores}

    def of(self, row: int) -> dict[str, Any]:
        found = {name: values[row] for name, values in self._texts.items() if values[row] is not None}
        if self._with_scores:
            metrics = self._outcome.queries.store.manifest.metrics
            scores = {name: _plain(values[row], metrics[name].is_count) for name, values in self._scores.items()}
            found[_SYSTEM] = self._outcome.recipe.system
            if "semantic" in scores:
                found[_QUADRANT] = quadrant_of(scores.get("lexical"), scores["semantic"])
            found |= {f"summlens_{name}": value for name, value in scores.items()}
        return found

    def _spread(self, masks: dict[str, NDArray[np.bool_]]) -> NDArray[Any]:
        values = np.full(len(self._outcome.kept), None, object)
        for value, rows in masks.items():
            values[rows] = value
        return values

    def _scores_by_name(self) -> dict[str, NDArray[np.float64]]:
        outcome, found = self._outcome, {}
        for name, metric in outcome.queries.store.manifest.metrics.items():
            if metric.is_in_scores and not np.isnan(values := outcome.column(name)).all():
                for mend in outcome.mends:
                    if metric.origin == "added" and mend.system is None:  # it was not measured on the new text
                        values[mend.rows] = np.nan
                found[name] = values
        return found

    def _twins(self) -> NDArray[Any]:
        """For a leak or a copy, the id of another of its group: the first that is kept, if any is."""
        outcome, system = self._outcome, self._outcome.recipe.system
        twins, ids = twins_in(outcome.queries, system), outcome.queries.by_row(system, ["id"])["id"]
        goes = (outcome.cut.leaks | outcome.cut.copies) & ~outcome.kept
        order = np.lexsort([goes[twins.rows], ~outcome.kept[twins.rows]])
        groups, firsts = np.unique(twins.groups[order], return_index=True)
        values = np.full(len(goes), None, object)
        values[twins.rows] = ids[twins.rows[order[firsts]]][groups.searchsorted(twins.groups)]
        values[~goes] = None
        return values


def _plain(value: float, is_count: bool) -> float | None:
    if not math.isfinite(value):
        return None
    return int(value) if is_count else float(value)
