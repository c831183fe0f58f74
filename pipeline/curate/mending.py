"""Three ways to keep an example whose summary is unsupported: correct it, trim it, or take another system's.

Mending never drops an example, and brings back only what the rules about faithfulness dropped.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.sampling import SCATTER
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.quadrants import LINE
from summlens.pipeline.curate.cut import MEANS, Cut, matching, passing_filters, placed
from summlens.pipeline.curate.rescoring import UNSCORED, Draft, rescorer_of
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.text.prose import scored_text
from summlens.pipeline.text.text import Bools

CORRECTED, TRIMMED = "corrected", "trimmed"

Column = Callable[[str], NDArray[Any]]  # a score by its name, with an entry for each example


@dataclass(frozen=True, eq=False)
class Mend:
    """What one way does."""

    how: str  # as an export says it
    rows: Bools  # the examples that it keeps, mended
    column: Column
    texts: dict[int, str | None]  # by row, unless they are another system's
    system: str | None = None
    drafts: tuple[Draft, ...] = ()  # all that it has to score, in a fixed random order
    scored: int = 0  # how many of the first of them have their scores

    @property
    def waiting(self) -> tuple[Draft, ...]:
        return self.drafts[self.scored :]


class Outcome:
    """A recipe, applied. It loads no model: until `waiting` is empty, it goes by the scores that there are."""

    def __init__(self, queries: Queries, cut: Cut) -> None:
        self.queries, self.cut, self.recipe = queries, cut, cut.recipe
        self.mends: list[Mend] = []
        self.mended = np.zeros_like(cut.kept)
        for mend in _ways(queries, cut):
            self.mends.append(replace(mend, rows=mend.rows & ~self.mended))
            self.mended |= mend.rows
        self.kept = cut.kept | self.mended

    @property
    def waiting(self) -> list[Draft]:
        return [draft for mend in self.mends for draft in mend.waiting]

    def column(self, name: str) -> NDArray[np.float64]:
        """With the scores of the mended summaries in the place of the given ones'."""
        values = _stored(self.queries, self.recipe.system)(name).astype(float)
        for mend in self.mends:
            values[mend.rows] = mend.column(name)[mend.rows]
        return values

    @property
    def parts(self) -> dict[str, Bools]:
        return {"before": np.ones_like(self.kept), "kept": self.kept, "dropped": ~self.kept}

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {part: int(rows.sum()) for part, rows in self.parts.items()}

    @cached_property
    def means(self) -> dict[str, dict[str, float | None]]:
        given = self.cut.columns
        held = [name for name in MEANS if np.isfinite(given[name]).any()]
        return {
            "before": {name: _mean(given[name]) for name in MEANS},
            # An old store lacks some scores, and a mean of the mended alone would pass for that of all.
            "kept": {name: _mean(self.column(name)[self.kept]) if name in held else None for name in MEANS},
            "dropped": {name: _mean(given[name][~self.kept]) for name in MEANS},
        }

    def summaries(self, shard: int) -> list[str | None]:
        """A text for each example of a shard, mended or as it was given."""
        store = self.queries.store
        rows, systems = store.manifest.rows_of(shard), store.manifest.systems
        stored = store.read("scores", shard, columns=["summary"])["summary"].to_pylist()
        texts: list[str | None] = stored[systems.index(self.recipe.system) :: len(systems)]
        sources = cache(lambda: store.read("examples", shard, columns=["document"])["document"])
        for mend in self.mends:
            for place in np.flatnonzero(mend.rows[rows.start : rows.stop]).tolist():
                if mend.system is None:
                    texts[place] = mend.texts[rows[place]]
                else:  # its reasoning, lead-in and wrapping were never checked
                    raw = stored[place * len(systems) + systems.index(mend.system)]
                    texts[place] = scored_text(raw, sources()[place].as_py())
        return texts


def _mean(values: NDArray[Any]) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _ways(queries: Queries, cut: Cut) -> Iterator[Mend]:
    """The first that serves an example is taken."""
    recipe = cut.recipe
    if recipe.corrections:
        yield corrected(queries, cut, recipe.corrections)
    if recipe.trim:
        yield trimmed(queries, cut)
    for system in recipe.replace_from:
        yield replaced(queries, cut, system, recipe.rejected.get(system, ()))


def corrected(queries: Queries, cut: Cut, corrections: dict[str, str]) -> Mend:
    """A person's word counts as a label "faithful" does, whatever the scores say."""
    system, rows = cut.recipe.system, np.zeros_like(cut.kept)
    texts = {row: corrections[key] for row, key in placed(queries, system, corrections).items()}
    rows[list(texts)] = True
    rows &= cut.in_question | cut.kept
    mend = _rescored(queries, CORRECTED, system, [Draft(row, system, texts[row]) for row in _shuffled(rows)])
    return replace(mend, rows=rows, texts=dict(texts))


def trimmed(queries: Queries, cut: Cut) -> Mend:
    _require_support(queries)
    system = cut.recipe.system
    unsupported, sentences = queries.by_row(system, ["unsupported_claims", "summary_sentences"]).values()
    rows = cut.in_question & ~cut.labelled & (unsupported > 0) & (sentences > 1)
    mend = _rescored(queries, TRIMMED, system, [Draft(row, system) for row in _shuffled(rows)])

    def matches(selection: Selection) -> Bools:
        return _matching_rescored(queries, system, selection, mend.column)

    return replace(mend, rows=mend.rows & _good_enough(cut, mend.column) & passing_filters(cut.recipe, matches))


def replaced(queries: Queries, cut: Cut, system: str, rejected: tuple[str, ...]) -> Mend:
    _require_support(queries)
    if system == cut.recipe.system:
        raise SummLensError(f"The summaries of {system} are the ones being filtered. Take them from another system.")
    column = _stored(queries, system)
    rows = cut.in_question & ~cut.labelled & (cut.columns["semantic"] < LINE) & _good_enough(cut, column)
    rows &= passing_filters(cut.recipe, lambda selection: matching(queries, system, selection))
    rows[list(placed(queries, system, rejected))] = False
    return Mend(f"replaced by {system}", rows, column, {}, system)


def _require_support(queries: Queries) -> None:
    if not queries.store.manifest.has_quadrants:
        raise SummLensError(
            f"The store {queries.store.folder} has no semantic scores, so it does not say what is unsupported.\n"
            "To trim or replace summaries, score it with a checker."
        )


def _good_enough(cut: Cut, column: Column) -> Bools:
    return (column("semantic") >= LINE) & cut.reach_share({name: column(name) for name in ("lexical", cut.recipe.by)})


def _stored(queries: Queries, system: str) -> Column:
    def column(name: str) -> NDArray[Any]:
        return queries.by_row(system, MEANS if name in MEANS else [name])[name]

    return column


def _shuffled(rows: Bools) -> list[int]:
    """So that the first few are a random sample, and the same one whatever the rules."""
    numbers = np.flatnonzero(rows)
    shuffled: list[int] = numbers[np.argsort((numbers + 1).astype(np.uint64) * SCATTER)].tolist()
    return shuffled


def _rescored(queries: Queries, how: str, system: str, drafts: list[Draft]) -> Mend:
    known = rescorer_of(queries.store).known
    found = {draft.row: known[draft] for draft in takewhile(known.__contains__, drafts)}
    scores = np.array([own.scores for own in found.values()]).reshape(-1, len(UNSCORED))
    rows, places = np.zeros(queries.store.manifest.examples, bool), list(found)
    rows[places] = True

    @cache
    def column(name: str) -> NDArray[Any]:
        if name not in METRICS:  # the user's own cannot be measured again
            return _stored(queries, system)(name)
        values = np.full(len(rows), np.nan)
        values[places] = scores[:, list(METRICS).index(name)]
        return values

    return Mend(how, rows, column, {row: own.text for row, own in found.items()}, None, tuple(drafts), len(found))


def _matching_rescored(queries: Queries, system: str, selection: Selection, column: Column) -> Bools:
    """The filters on scores go by the new ones, and the others by the example as it was given."""
    if selection.transition or selection.verdicts:  # they are about the summary as it was given
        return np.zeros(queries.store.manifest.examples, bool)
    rows = matching(queries, system, selection.without("quadrants", "ranges", "polygon"))
    if lasso := selection.polygon:
        rows &= lasso.holds(column(lasso.x), column(lasso.y))
    on_scores = Selection(**selection.model_dump(include={"x", "y", "lines", "quadrants", "ranges"}))
    if on_scores.filters_anything:
        index, sql = queries.index, Sql(queries.index)
        scores = {
            index.number(name).strip('"'): pa.array(column(name), from_pandas=True) for name in on_scores.numbers_read
        }
        query = f"SELECT coalesce({sql.where(on_scores)}, false) FROM mended ORDER BY place"
        rows &= arrays(index.ask(query, sql, mended=pa.table(scores | {"place": np.arange(len(rows))})))[0]
    return rows
