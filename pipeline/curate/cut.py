"""Applies a recipe's rules and labels. The page, the command and the API all come here, and then to `mending`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.twins import require_twins, twins_in
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.flags import NOT_IN_INPUT
from summlens.pipeline.basics.quadrants import SUPPORT
from summlens.pipeline.curate.recipe import FROM_LABELS, MENDING, Recipe, origin
from summlens.pipeline.store.labels import Label
from summlens.pipeline.text.text import Bools, Ints

MEANS = ("semantic", "lexical", "novel_2gram", "completeness")
_OF_FAITHFULNESS = {*SUPPORT, "unsupported_claims", "novel_names", "novel_numbers"}
_BANDS = 10  # of `lexical`, for a balanced share

Columns = dict[str, NDArray[Any]]  # with an entry for each example, and NaN for null


@dataclass(frozen=True, eq=False)
class Cut:
    """Masks and columns have an entry for each example, and are of the summaries as they were given."""

    recipe: Recipe
    columns: Columns
    leaks: Bools  # on the training side of one
    copies: Bools  # those for which another of their group stands
    in_question: Bools  # those that pass the rules which are not about faithfulness
    ranking: Callable[[bool], Ints]  # those that pass the filters, the first to be kept first: balanced, or not
    size: int  # how many of them the share keeps
    automatic: Bools  # kept by the rules
    labelled: Bools  # those on which a label has the last word
    kept: Bools
    unjudged: Bools  # those that lack a score which the recipe goes by

    @property
    def ranked(self) -> Ints:
        return self.ranking(self.recipe.balanced)

    def reach_share(self, columns: Columns) -> Bools:
        """Which of some other scores are as good as the last that the share keeps: if balanced, in their band."""
        if self.recipe.share == 1:
            return np.ones_like(self.kept)
        kept = self.ranked[: self.size]
        merits = _merits(self.recipe, self.columns)[kept]
        bars = np.full(_BANDS + 1, merits.min(initial=np.inf))
        if self.recipe.balanced:
            bands = _bands(self.columns)[kept]
            for band in np.unique(bands):
                bars[band] = merits[bands == band].min()
        reach: Bools = _merits(self.recipe, columns) >= bars[_bands(columns)]
        return reach


_LATEST = WeakKeyDictionary[Queries, Cut]()  # by the rules alone, so that a label does not sort every row again


def labels_by_row(queries: Queries, system: str) -> dict[int, Label]:
    return {row: label for row, (_, label) in queries.labels.of(system).items()}


def with_labels(queries: Queries, recipe: Recipe) -> Recipe:
    """The recipe as it is saved: with the labels and verdicts of now, so that later ones do not change it."""
    pinned = queries.verdicts.pinned
    recipe = recipe.model_copy(update={"only": pinned(recipe.only), "drop": tuple(map(pinned, recipe.drop))})
    in_question = _by_rules(queries, recipe).in_question
    overrides, corrections = {}, {}
    for row, (key, label) in queries.labels.of(recipe.system).items():
        if label.decision:
            overrides[key] = label.decision == "keep"
        elif label.faithful is not None:
            overrides[key] = label.faithful and bool(in_question[row])  # a faithful duplicate is still a duplicate
        if label.correction and label.decision != "drop":
            corrections[key] = label.correction
    rejected = {system: keys for system in recipe.replace_from if (keys := rejected_keys(queries, system))}
    said = {"overrides": overrides, "corrections": corrections, "rejected": rejected}
    return recipe.model_copy(update=said | {"made_on": origin(queries.store.manifest)})


def rejected_keys(queries: Queries, system: str) -> tuple[str, ...]:
    """Of the summaries that somebody found wrong."""
    labels = queries.labels.of(system).values()
    return tuple(key for key, own in labels if own.faithful is False or own.decision == "drop" or own.correction)


def make_cut(queries: Queries, recipe: Recipe) -> Cut:
    cut = _by_rules(queries, recipe)
    kept, labelled = cut.automatic.copy(), np.zeros_like(cut.automatic)
    for row, key in placed(queries, recipe.system, recipe.overrides).items():
        kept[row], labelled[row] = recipe.overrides[key], True
    return replace(cut, recipe=recipe, kept=kept, labelled=labelled)


def placed(queries: Queries, system: str, keys: Iterable[str]) -> dict[int, str]:
    """The rows that a recipe's anchors name in this store."""
    return queries.labels.anchors(system).place(keys) if keys else {}


def matching(queries: Queries, system: str, selection: Selection) -> Bools:
    return queries.rows_passing(selection.model_copy(update={"systems": (system,)}))


def not_in_input(queries: Queries, system: str) -> Bools:
    """The examples of inputs without this system. No rule keeps them."""
    return matching(queries, system, Selection(flags=(NOT_IN_INPUT,)))


def passing_filters(recipe: Recipe, matches: Callable[[Selection], Bools]) -> Bools:
    rows = matches(recipe.only)
    for selection in recipe.drop:
        rows &= ~matches(selection)
    return rows


def _by_rules(queries: Queries, recipe: Recipe) -> Cut:
    queries.store.require_finished()
    rules = recipe.without(*FROM_LABELS, *MENDING, "made_on")
    if (cut := _LATEST.get(queries)) is None or cut.recipe != rules:
        _require_scores(queries, rules)
        cut = _LATEST[queries] = _apply(queries, rules)
    return cut


def _require_scores(queries: Queries, recipe: Recipe) -> None:
    store, is_share = queries.store, recipe.share < 1
    if (is_share and recipe.by == "semantic") or any(own.quadrants for own in (recipe.only, *recipe.drop)):
        store.require_quadrants()
    elif is_share and np.isnan(queries.by_row(recipe.system, [recipe.by])[recipe.by]).all():
        raise SummLensError(
            f"No summary of {recipe.system} has {recipe.by.removeprefix(OWN)} in the store {store.folder}, "
            "so no share can be kept by it."
        )
    if recipe.one_per_source or recipe.drop_leaks:
        require_twins(store)


def _apply(queries: Queries, recipe: Recipe) -> Cut:
    def matches(selection: Selection) -> Bools:
        return matching(queries, recipe.system, selection)

    columns = queries.by_row(recipe.system, list(dict.fromkeys([*MEANS, recipe.by])))
    merits, candidates = _merits(recipe, columns), passing_filters(recipe, matches)
    in_question = passing_filters(_apart_from_faithfulness(recipe), matches)
    has_system = ~not_in_input(queries, recipe.system)
    candidates, in_question = candidates & has_system, in_question & has_system
    leaks, copies = _duplicates(queries, recipe, [candidates, in_question, merits])
    candidates &= ~leaks & ~copies
    in_question &= ~leaks & ~copies

    ranking = cache(lambda balanced: _rank(np.flatnonzero(candidates), merits, _bands(columns) if balanced else None))
    size = round(recipe.share * int(candidates.sum()))
    automatic = np.zeros_like(candidates)
    automatic[ranking(recipe.balanced)[:size]] = True

    needed = {name for selection in (recipe.only, *recipe.drop) for name in selection.numbers_read}
    if recipe.share < 1:
        needed.add(recipe.by)
    unjudged = has_system & ~matches(Selection(ranges=dict.fromkeys(needed, (None, None))))
    nobody = np.zeros_like(automatic)
    cut = Cut(recipe, columns, leaks, copies, in_question, ranking, size, automatic, nobody, automatic, unjudged)
    if recipe.by in _OF_FAITHFULNESS:
        return cut
    return replace(cut, in_question=in_question & np.where(candidates, automatic, cut.reach_share(columns)))


def _apart_from_faithfulness(recipe: Recipe) -> Recipe:
    def rest_of(selection: Selection) -> Selection:
        rest = selection.without("quadrants", "verdicts", "verdicts_until")
        if rest.polygon and {rest.polygon.x, rest.polygon.y} & _OF_FAITHFULNESS:
            rest = rest.without("polygon")
        if rest.transition and recipe.system in rest.transition.systems:
            rest = rest.without("transition")
        return reduce(Selection.without_filter_on, _OF_FAITHFULNESS, rest)

    drop = tuple(selection for selection in recipe.drop if rest_of(selection) == selection)
    return recipe.model_copy(update={"only": rest_of(recipe.only), "drop": drop})


def _duplicates(queries: Queries, recipe: Recipe, preferences: list[NDArray[Any]]) -> tuple[Bools, Bools]:
    """The leaks and the copies. Of each group, the highest by `preferences` stays, and of equals the first."""
    leaks, copies = np.zeros((2, queries.store.manifest.examples), bool)
    if not (recipe.drop_leaks or recipe.one_per_source):
        return leaks, copies
    twins = twins_in(queries, recipe.system)
    for column, training in recipe.drop_leaks.items():
        leaks[twins.leaking(column, training)] = True
    if recipe.one_per_source:
        rows, groups = twins.rows[~leaks[twins.rows]], twins.groups[~leaks[twins.rows]]
        best_first = np.lexsort([-values[rows].astype(float) for values in reversed(preferences)])
        _, winners = np.unique(groups[best_first], return_index=True)
        copies[np.delete(rows[best_first], winners)] = True
    return leaks, copies


def _merits(recipe: Recipe, columns: Columns) -> NDArray[np.float64]:
    """Higher is better, and a missing score is the worst."""
    values = columns[recipe.by].astype(float)
    return np.where(np.isnan(values), -np.inf, -values if recipe.lowest else values)


def _bands(columns: Columns) -> Ints:
    """Those without `lexical` have one more band, of their own."""
    bands = np.minimum(np.floor(columns["lexical"] * _BANDS + 1e-9), _BANDS - 1)
    return np.asarray(np.nan_to_num(bands, nan=_BANDS), np.intp)


def _rank(rows: Ints, merits: NDArray[np.float64], bands: Ints | None) -> Ints:
    """The best first. With bands, each counts by its place within its own, so every band loses the same share."""
    rows = rows[np.argsort(-merits[rows], kind="stable")]
    if bands is None:
        return rows
    places = np.ones(len(rows))  # from 0, the best of its band, to 1, which those without a score keep
    bands_of_scored = np.where(np.isfinite(merits[rows]), bands[rows], -1)
    for band in range(_BANDS + 1):
        members = np.flatnonzero(bands_of_scored == band)
        places[members] = (np.arange(len(members)) + 0.5) / max(1, len(members))
    return rows[np.argsort(places, kind="stable")]


def trade_off(cut: Cut, name: str, shares: NDArray[np.float64], *, balanced: bool) -> NDArray[np.float64]:
    """The mean of a column over what each share would keep."""
    values = cut.columns[name][cut.ranking(balanced)]
    sizes = np.round(shares * len(values)).astype(int)
    sums = np.cumsum(np.append(0, np.nan_to_num(values)))[sizes]
    counts = np.cumsum(np.append(0, ~np.isnan(values)))[sizes]
    means: NDArray[np.float64] = sums / np.where(counts > 0, counts, np.nan)
    return means
