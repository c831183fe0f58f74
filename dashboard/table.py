"""The selection as a table, sorted and paged on the server."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.filters import CLEAR_ALL
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, button, meaning, note, number, put, title
from summlens.pipeline.store.queries import Queries

FIELDS = (*SELECTION_FIELDS, "tab", "sort", "descending", "page")
OUTPUTS = ("table.children", "pager.children")

PAGE_SIZE = 20
_PREVIEW = 160


def place_of(view: View, queries: Queries) -> tuple[Any, int | None]:
    """The selection's keys in the table's order, and where among them the open summary is."""
    keys = queries.ordered(view.selection, view.look.sort, view.look.descending)
    found = np.flatnonzero(keys == (queries.index.key(*view.look.open) if view.look.open else -1))
    return keys, int(found[0]) if len(found) else None


def render(view: View, queries: Queries) -> tuple[Component | None, list[Any]]:
    selection, look = view.selection, view.look
    if look.tab != "examples":
        return None, []
    keys = queries.ordered(selection, look.sort, look.descending)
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
    head = [_heading(view, "id"), _heading(view, "system"), html.Th("summary", scope="col")]
    head += [_heading(view, column, "number") for column in columns]
    pager = [
        f"{first + 1:,}–{first + len(rows):,} of {len(keys):,}",
        button("‹", put("page", value=page - 1), kind="icon", label="Previous page", disabled=page == 0),
        button("›", put("page", value=page + 1), kind="icon", label="Next page", disabled=page == last),
    ]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody([_row(row) for row in rows])]), pager


def _heading(view: View, column: str, kind: str = "") -> Component:
    """A click sorts upwards, then downwards, then goes back to the input's order."""
    is_sorted, descending = view.look.sort == column, view.look.descending
    changes = [
        put("sort", value=None if is_sorted and descending else column),
        put("descending", value=(is_sorted and not descending) or None),
    ]
    label = title(column) + (" ↑", " ↓")[descending] * is_sorted
    order = attributes(aria_sort=("ascending", "descending")[descending] if is_sorted else None)
    sorter = button(label, *changes, kind="sort", tip=meaning(column))
    return html.Th(sorter, scope="col", className=kind or column, **order)


def _row(row: dict[str, Any]) -> Component:
    """Kept to one component a cell: their number is what a redraw costs."""
    summary = (row["summary"] or "").strip()[:_PREVIEW] or "(no summary)"
    cells = [
        html.Td(row["id"], className=f"marked {row['quadrant'] or ''}", title=row["quadrant"]),
        html.Td(row["system"]),
        html.Td(summary, dir="auto"),
        *(html.Td(number(value), className="number") for value in row["values"].values()),
    ]
    opens = [put("open", value=(row["row"], row["system"]))]
    return html.Tr(cells, tabIndex=0, **attributes(data_do=opens, data_key=row["key"]))
