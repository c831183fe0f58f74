"""Applies a recipe. The page, the command and the API all come here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.quadrants import LINE, SUPPORT
from summlens.pipeline.curate.recipe import Recipe, origin
from summlens.pipeline.store.labels import Label
from summlens.pipeline.text.text import Bools, Ints

MEANS = ("semantic", "lexical", "novel_2gram")
_OF_FAITHFULNESS = {*SUPPORT, "unsupported_claims", "novel_names", "novel_numbers"}
_BANDS = 10  # of `lexical`, for a balanced cut


@dataclass(frozen=True, eq=False)
class Cut:
    """Masks and columns have an entry for each example."""

    recipe: Recipe
    columns: dict[str, NDArray[Any]]
    in_question: Bools  # those that pass the filters which are not about faithfulness
    candidates: Bools  # those that pass the filters
    ranking: Callable[[bool], Ints]  # the candidates, the first to be kept first: balanced, or not
    size: int  # how many of them the share keeps
    automatic: Bools
    kept: Bools  # with the labels' say
    unjudged: Bools  # those that lack a score which the recipe goes by
    has_more: bool  # the input has rows that the store lacks

    @property
    def ranked(self) -> Ints:
        return self.ranking(self.recipe.balanced)

    @property
    def parts(self) -> dict[str, Bools]:
        return {"before": np.ones_like(self.kept), "kept": self.kept, "dropped": ~self.kept}

    def means(self, rows: Bools | Ints) -> dict[str, float | None]:
        known = {name: values[~np.isnan(values)] for name in MEANS for values in [self.columns[name][rows]]}
        return {name: float(values.mean()) if len(values) else None for name, values in known.items()}

    def remarks(self) -> list[str]:
        """What must not pass in silence."""
        kept, dropped = int((self.unjudged & self.kept).sum()), int((self.unjudged & ~self.kept).sum())
        changed = int((self.kept != self.automatic).sum())
        lacking = f"Without a score that the cut goes by: {dropped:,} dropped and {kept:,} kept."
        unread = f"The store has only {len(self.kept):,} of the input's examples. The rest are in neither file."
        reversed_by_labels = f"Labels reversed the cut for {changed:,}."
        low = 0 if self.kept.all() else int((self.columns["semantic"][self.kept] < LINE).sum())
        still = f"Still unsupported (semantic under {LINE}): {low:,} of the {self.kept.sum():,} kept."
        counts = {unread: self.has_more, lacking: kept + dropped, reversed_by_labels: changed, still: low}
        return [remark for remark, count in counts.items() if count]


_LATEST = WeakKeyDictionary[Queries, Cut]()  # by the rules alone, so that a label does not sort every row again


def labels_by_row(queries: Queries, system: str) -> dict[int, Label]:
    return {row: label for row, (_, label) in queries.labels.of(system).items()}


def with_labels(queries: Queries, recipe: Recipe) -> Recipe:
    """The recipe as it is saved: with the labels of now, so that later ones do not change what it gives."""
    queries.store.require_finished()
    in_question, overrides = _in_question(queries, recipe), {}
    for row, (key, label) in queries.labels.of(recipe.system).items():
        if label.decision:
            overrides[key] = label.decision == "keep"
        elif label.faithful is not None:
            overrides[key] = label.faithful and bool(in_question[row])  # a faithful duplicate is still a duplicate
    return recipe.model_copy(update={"overrides": overrides, "made_on": origin(queries.store.manifest)})


def _in_question(queries: Queries, recipe: Recipe) -> Bools:
    """The examples that the recipe drops, if at all, for want of faithfulness."""
    rows = _passing(queries, recipe, _apart_from_faithfulness(recipe.only, recipe.system))
    for selection in recipe.drop:
        if _apart_from_faithfulness(selection, recipe.system) == selection:
            rows &= ~_passing(queries, recipe, selection)
    return rows


def _apart_from_faithfulness(selection: Selection, system: str) -> Selection:
    rest = selection.without("quadrants")
    if rest.polygon and {rest.polygon.x, rest.polygon.y} & _OF_FAITHFULNESS:
        rest = rest.without("polygon")
    if rest.transition and system in rest.transition.systems:
        rest = rest.without("transition")
    return reduce(Selection.without_filter_on, _OF_FAITHFULNESS, rest)


def _passing(queries: Queries, recipe: Recipe, selection: Selection) -> Bools:
    return queries.rows_passing(selection.model_copy(update={"systems": (recipe.system,)}))


def make_cut(queries: Queries, recipe: Recipe) -> Cut:
    queries.store.require_finished()
    rules = recipe.model_copy(update={"overrides": {}})
    if (cut := _LATEST.get(queries)) is None or cut.recipe != rules:
        cut = _LATEST[queries] = _by_rules(queries, rules)
    kept = cut.automatic.copy()
    if recipe.overrides:
        for row, key in queries.labels.anchors(recipe.system).place(recipe.overrides).items():
            kept[row] = recipe.overrides[key]
    return replace(cut, recipe=recipe, kept=kept)


def _by_rules(queries: Queries, recipe: Recipe) -> Cut:
    columns = queries.by_row(recipe.system, MEANS)
    if recipe.share < 1 or any(selection.quadrants for selection in (recipe.only, *recipe.drop)):
        queries.store.require_quadrants()

    passing = partial(_passing, queries, recipe)
    candidates = passing(recipe.only)
    for selection in recipe.drop:
        candidates &= ~passing(selection)
    ranking = cache(lambda balanced: rank(columns, candidates, balanced=balanced))
    ranked = ranking(recipe.balanced)
    size = round(recipe.share * len(ranked))
    automatic = np.zeros(len(candidates), bool)
    automatic[ranked[:size]] = True

    needed = {name for selection in (recipe.only, *recipe.drop) for name in selection.numbers_read}
    needed |= {"semantic"} if recipe.share < 1 else set()
    unjudged = ~passing(Selection(ranges=dict.fromkeys(needed, (None, None))))
    in_question, has_more = _in_question(queries, recipe), queries.store.manifest.has_more
    return Cut(recipe, columns, in_question, candidates, ranking, size, automatic, automatic, unjudged, has_more)


def rank(columns: dict[str, NDArray[Any]], candidates: Bools, *, balanced: bool) -> Ints:
    """Best supported first, and those without a score last. Balanced, each counts by its place in its own band."""
    rows = np.flatnonzero(candidates)
    rows = rows[np.argsort(-columns["semantic"][rows], kind="stable")]
    if not balanced:
        return rows
    bands = np.minimum(np.floor(columns["lexical"][rows] * _BANDS + 1e-9), _BANDS - 1)
    places = np.ones(len(rows))
    for band in range(_BANDS):
        members = np.flatnonzero((bands == band) & ~np.isnan(columns["semantic"][rows]))
        places[members] = (np.arange(len(members)) + 0.5) / max(1, len(members))
    return rows[np.argsort(places, kind="stable")]


def trade_off(cut: Cut, name: str, shares: NDArray[np.float64], *, balanced: bool) -> NDArray[np.float64]:
    """The mean of a column over what each share would keep."""
    values = cut.columns[name][cut.ranking(balanced)]
    sums, counts = (np.concatenate([[0], np.cumsum(part)]) for part in (np.nan_to_num(values), ~np.isnan(values)))
    sizes = np.round(shares * len(values)).astype(int)
    means: NDArray[np.float64] = sums[sizes] / np.where(counts[sizes] > 0, counts[sizes], np.nan)
    return means
