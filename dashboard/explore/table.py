"""The selection as a table, sorted and paged on the server."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.filters import CLEAR_ALL
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, button, meaning, note, opening_row, put, title
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.store.manifest import Manifest

SORT_FIELDS = ("sort", "descending")
FIELDS = (*SELECTION_FIELDS, *SORT_FIELDS, "tab", "page")
OUTPUTS = ("table.children", "pager.children")

PAGE_SIZE = 20


def order(view: View, queries: Queries) -> Any:
    return queries.ordered(view.selection, view.look.sort, view.look.descending)


def render(view: View, queries: Queries) -> tuple[Component | None, list[Any]]:
    selection, look, manifest = view.selection, view.look, queries.store.manifest
    if look.tab != "examples":
        return None, []
    keys = order(view, queries)
    if not len(keys):
        if not queries.index.shards:
            return note("The first scores are on their way."), []
        return note("No summary passes these filters.", button("Clear all filters", *CLEAR_ALL)), []
    last = (len(keys) - 1) // PAGE_SIZE
    page = min(look.page, last)
    first = page * PAGE_SIZE
    sorted_by = [look.sort] if look.sort in queries.index.numbers else []
    columns = list(dict.fromkeys([selection.x, selection.y, *filter(None, sorted_by)]))
    rows = queries.rows(selection, keys[first : first + PAGE_SIZE].tolist(), columns)
    head = [_heading(view, manifest, "id"), _heading(view, manifest, "system"), html.Th("summary", scope="col")]
    head += [_heading(view, manifest, column, "number") for column in columns]
    pager = [
        f"{first + 1:,}–{first + len(rows):,} of {len(keys):,}",
        button("‹", put("page", value=page - 1), kind="icon", label="Previous page", disabled=page == 0),
        button("›", put("page", value=page + 1), kind="icon", label="Next page", disabled=page == last),
    ]
    body = html.Tbody([opening_row(row, with_system=True) for row in rows])
    return dbc.Table([html.Thead(html.Tr(head)), body], borderless=True, hover=True), pager


def _heading(view: View, manifest: Manifest, column: str, kind: str = "") -> Component:
    """A click sorts upwards, then downwards, then goes back to the input's order."""
    is_sorted, descending = view.look.sort == column, view.look.descending
    changes = [
        put("sort", value=None if is_sorted and descending else column),
        put("descending", value=(is_sorted and not descending) or None),
    ]
    label = f"{title(column)} {'↓' if descending else '↑'}" if is_sorted else title(column)
    direction = attributes(aria_sort=("descending" if descending else "ascending") if is_sorted else None)
    sorter = button(label, *changes, kind="sort", tip=meaning(column, manifest))
    return html.Th(sorter, scope="col", className=kind or column, **direction)
