"""Examples with the same source or nearly: the links between them, and the rules that drop them."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.widgets import button, counted, put, title, toggle
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import EVERYTHING
from summlens.pipeline.analysis.twins import twins_in
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.curate.recipe import Recipe

_NAMED = 5  # twins of one example, and sides of one leak


def twins_json(queries: Queries, row: int, system: str) -> Json | None:
    """The first few of an example's twins. Those in another split or input come first, and say which."""
    twins = twins_in(queries, system)
    if not len(others := twins.of(row)):
        return None
    apart: dict[int, list[str]] = {other: [] for other in others.tolist()}
    for column in twins.splits():
        [own] = twins.sides(column, [row])
        for other, side in zip(apart, twins.sides(column, others), strict=True):
            if own and side and side != own:
                apart[other].append(f"{title(column)} {side}")
    named = sorted(apart, key=lambda other: not apart[other])[:_NAMED]
    found = queries.rows(EVERYTHING, [queries.index.key(other, system) for other in named], [])
    listed = [{"row": own["row"], "id": own["id"], "apart": apart[own["row"]]} for own in found]
    return {"listed": listed, "more": len(others) - len(listed)}


def twin_rules(queries: Queries, recipe: Recipe) -> list[Component]:
    twins = twins_in(queries, recipe.system)
    if not len(twins.rows):
        return []
    groups, is_on = int((twins.rows == twins.groups).sum()), recipe.one_per_source
    tip = "Of each group with the same source or nearly, keep the best example that passes the filters."
    one_each = button("Keep one of each group", put("one_per_source", value=not is_on or None), pressed=is_on, tip=tip)
    counts = f"{len(twins.rows):,} examples have a twin, in {groups:,} {'group' if groups == 1 else 'groups'}."
    rules: list[Component] = [html.Div([counts, one_each], className="rule")]
    for leak in twins.leaks():
        chosen = recipe.drop_leaks.get(leak.column, ())
        sides = [
            button(counted(side, count), toggle("drop_leaks", leak.column, value=side), pressed=side in chosen)
            for place, (side, count) in enumerate(leak.sides.items())
            if place < _NAMED or side in chosen
        ]
        rules.append(html.Div([f"{leak.headline}. Drop the side in:", *sides], className="rule"))
    return rules
