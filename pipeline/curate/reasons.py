"""Why each example was dropped, in words."""

from collections.abc import Iterator

import numpy as np

from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.selection import FILTERS, Selection
from summlens.pipeline.curate.cut import matching
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.recipe import Recipe
from summlens.pipeline.text.text import Bools

_SUBJECTS = {"quadrants": "quadrant", "flags": "flag", "verdicts": "the judge's verdict"}


def reasons(outcome: Outcome) -> dict[str, Bools]:
    """The dropped examples, each under the first rule that drops it."""
    found: dict[str, Bools] = {}
    left = ~outcome.kept
    for reason, rows in _steps(outcome):
        if (rows := rows & left).any():
            found[reason] = rows | found.get(reason, False)
            left = left & ~rows
    return found


def _steps(outcome: Outcome) -> Iterator[tuple[str, Bools]]:
    cut, recipe = outcome.cut, outcome.recipe

    def matches(selection: Selection) -> Bools:
        return matching(outcome.queries, recipe.system, selection)

    for name in sorted(recipe.only.numbers_read):
        yield f"no {name.removeprefix(OWN)} score", ~matches(Selection(ranges={name: (None, None)}))
    for subject, value, alone in _conditions(recipe.only):
        yield f"{subject} is not {value}", ~matches(alone)
    for selection in (own for whole in recipe.drop for own in _alternatives(whole)):
        yield in_words(selection), matches(selection)
    yield "training side of a leak", cut.leaks
    yield "another example of this source is preferred", cut.copies
    yield f"no {recipe.by.removeprefix(OWN)} score", ~cut.automatic & np.isnan(cut.columns[recipe.by])
    yield f"not among {share_in_words(recipe)}", ~cut.automatic
    yield "labelled unfaithful or drop", cut.labelled


def share_in_words(recipe: Recipe) -> str:
    end = "lowest" if recipe.lowest else "highest"
    bands = " in each band of lexical" if recipe.balanced else ""
    return f"the {100 * recipe.share:g}% with the {end} {recipe.by.removeprefix(OWN)}{bands}"


def in_words(selection: Selection) -> str:
    return " and ".join(f"{subject} is {value}" for subject, value, _ in _conditions(selection)) or "any example"


def _alternatives(selection: Selection) -> list[Selection]:
    """So that a reason names the very flag or quadrant."""
    for field in ("flags", "quadrants"):
        if values := getattr(selection, field):
            return [selection.model_copy(update={field: (value,)}) for value in values]
    return [selection]


def _conditions(selection: Selection) -> Iterator[tuple[str, str, Selection]]:
    """Each filter that is set: what it is about, what it asks for, and a selection of it alone."""
    blank = selection.without(*FILTERS)
    for field in FILTERS:
        if field == "systems" or not (given := getattr(selection, field)):
            continue
        parts = [{name: own} for name, own in given.items() if own] if isinstance(given, dict) else [given]
        for part in parts:
            alone = blank.model_copy(update={field: part})
            yield *_condition(alone, field), alone


def _condition(alone: Selection, field: str) -> tuple[str, str]:
    for name, (low, high) in alone.ranges.items():
        ends = [f"{words} {end:g}" for words, end in (("at least", low), ("at most", high)) if end is not None]
        return name.removeprefix(OWN), " and ".join(ends) or "known"
    for name, values in alone.facets.items():
        return name.removeprefix(OWN), " or ".join(value or "empty" for value in values)
    if lasso := alone.polygon:
        return "point", f"inside the lasso on {lasso.x.removeprefix(OWN)} and {lasso.y.removeprefix(OWN)}"
    if alone.search:
        return alone.search_in, f"a match for “{alone.search}”"
    if move := alone.transition:
        return "quadrant", " and ".join(f"{q} for {s}" for s, q in zip(move.systems, move.quadrants, strict=True))
    given = getattr(alone, field)
    value = " or ".join(map(str, given)) if isinstance(given, tuple) else f"“{given}”"
    return _SUBJECTS.get(field, field.replace("_", " ")), value
