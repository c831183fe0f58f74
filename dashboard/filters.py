"""The bar above the page: systems, quadrants, the filters in force, and how much they leave."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.palette import group_styles
from summlens.dashboard.parts import Binding
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import Change, attributes, button, counted, glyph, put, title, toggle, written
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import EVERYTHING, FILTERS, Selection
from summlens.pipeline.basics.quadrants import QUADRANTS
from summlens.pipeline.store.manifest import Manifest

FIELDS = (*SELECTION_FIELDS, "colour")
OUTPUTS = (
    "system-chips.children",
    "system-list.children",
    "quadrant-chips.children",
    "active-filters.children",
    "selected-count.children",
)
BINDINGS = (Binding("search.value", ("search",), ""), Binding("search-scope.value", ("search_in",), "summary"))

_MAX_CHIPS = 8
CLEAR_ALL = [put(field) for field in FILTERS]


def search() -> Component:
    scopes = [{"value": "summary", "label": "in summaries"}, {"value": "source", "label": "in sources"}]
    boxes = [
        dbc.Input(id="search", type="search", placeholder="Search", debounce=200, autocomplete="off"),
        dbc.Select(scopes, id="search-scope"),
    ]
    labels = [
        dbc.Label(text, html_for=name, class_name="visually-hidden")
        for name, text in (("search", "Search"), ("search-scope", "Where to search"))
    ]
    return html.Div([*labels, dbc.InputGroup(boxes)], className="search")


def bar(manifest: Manifest) -> Component:
    notes = manifest.notes
    if manifest.preset == "lexical":
        notes = [*notes, "Scored without models. The default preset adds support and quadrants."]
    all_systems = dbc.DropdownMenu(
        html.Div(id="system-list", className="chips"),
        label=f"{len(manifest.systems)} systems",
        color="link",
        toggle_class_name="chip text-decoration-none px-2",
        class_name="" if len(manifest.systems) > _MAX_CHIPS else "d-none",
    )
    groups = [
        html.Div(parts, id=name, className="chips", role="group", **attributes(aria_label=label))
        for name, label, parts in (
            ("system-picker", "Systems", [all_systems, html.Div(id="system-chips")]),
            ("quadrant-chips", "Quadrants", []),
            ("active-filters", "Filters in force", []),
        )
    ]
    said = [html.Summary("1 note" if len(notes) == 1 else f"{len(notes)} notes"), *(html.P(note) for note in notes)]
    folding = [html.Details(said, open=True, id="notes", className="note")] if notes else []
    return html.Section([*groups, *folding], id="filters", **attributes(aria_label="Filters"))


def render(view: View, queries: Queries) -> tuple[list[Any], ...]:
    selection, manifest = view.selection, queries.store.manifest
    is_single = view.look.section == "curate"  # a cut goes by one system's summaries
    chips = _system_chips(view, manifest, is_single)
    is_listed = len(chips) > _MAX_CHIPS  # then the bar has only those that are pressed
    systems = [] if is_single else [button("All systems", put("systems"), pressed=not selection.systems)]
    systems += [chip for system, chip in chips.items() if not is_listed or system in selection.systems]
    active = [
        button([html.Bdi(text), html.Span("×")], change, kind="btn chip active", label=f"Remove: {text}")
        for text, change in _in_force(selection)
    ]
    if (selection.without("systems") if is_single else selection).filters_anything:
        active.append(button("Clear all", *(c for c in CLEAR_ALL if not is_single or c != put("systems")), kind="link"))
    count = [html.B(f"{queries.count(selection):,}"), f" of {queries.count(EVERYTHING):,}", html.Span(" summaries")]
    quadrants = _quadrant_chips(selection, queries) if queries.has_quadrants() else []
    return systems, list(chips.values()) if is_listed else [], quadrants, active, count


def _system_chips(view: View, manifest: Manifest, is_single: bool) -> dict[str, Component]:
    chosen = view.selection.systems
    is_coloured = view.look.colour == "system" or view.look.section == "systems"
    return {
        system: button(
            [glyph(style), html.Bdi(system)] if is_coloured else html.Bdi(system),
            put("systems", value=[system]) if is_single else toggle("systems", value=system),
            pressed=system in chosen,
        )
        for system, style in group_styles(manifest.systems, chosen).items()
    }


def _quadrant_chips(selection: Selection, queries: Queries) -> list[Component]:
    counts = queries.tally(selection.without("quadrants"), "quadrant")
    is_as_measured = selection.quadrant_lines == EVERYTHING.quadrant_lines
    agreement = queries.store.manifest.agreement if is_as_measured else {}
    chips = []
    for quadrant in reversed(QUADRANTS):
        name = quadrant.name
        tip = f"The summary {quadrant.meaning}."
        if name in agreement:
            tip += f" In labelled test sets, {agreement[name]:.0%} of the summaries here were judged faithful."
        label = [html.I(className=f"glyph {name}"), *counted(name.capitalize(), counts.get(name, 0))]
        chips.append(button(label, toggle("quadrants", value=name), pressed=name in selection.quadrants, tip=tip))
    return chips


def range_text(column: str, low: float | None, high: float | None) -> str:
    """Says exactly what passes. A histogram's bin ends on the last number below its edge."""
    name, exact = title(column), partial(_exact, column)
    if low is not None and low == high:
        return f"{name} {'=' if round(low, 2) == low else '≈'} {written(column, low)}"
    if high is None:
        return f"{name} has a value" if low is None else f"{name} ≥ {exact(low)}"
    edge = math.nextafter(high, math.inf)
    upper = f"< {exact(edge)}" if len(exact(edge)) + 2 < len(exact(high)) else f"≤ {exact(high)}"
    return f"{name} {upper}" if low is None else f"{exact(low)} ≤ {name} {upper}"


def _exact(column: str, value: float) -> str:
    value += 0.0  # no "-0"
    digits = ".0f" if value.is_integer() else ".2f" if round(value, 2) == value else ""
    return format(value, digits if column.startswith(OWN) else f",{digits}")  # the user's may be years


def _in_force(s: Selection) -> Iterator[tuple[str, Change]]:
    for name, line in s.lines.items():
        yield f"{title(name)} line at {_exact(name, line)}", put("lines", name)
    for name, (low, high) in s.ranges.items():
        yield range_text(name, low, high), put("ranges", name)
    for name, values in s.facets.items():
        yield f"{title(name)}: {', '.join(value or '(none)' for value in values)}", put("facets", name)
    for flag in s.flags:
        yield flag, toggle("flags", value=flag)
    for verdict in s.verdicts:
        yield f"judge: {verdict.replace('_', ' ')}", toggle("verdicts", value=verdict)
    if s.topic:
        yield f"topic: {', '.join(s.topic[:3])}", put("topic")
    if s.transition:
        sides = zip(s.transition.systems, s.transition.quadrants, strict=True)
        yield " → ".join(f"{system} {quadrant}" for system, quadrant in sides), put("transition")
    if s.polygon:
        yield "lasso", put("polygon")
    for field, lead in (
        ("search", f"{s.search_in} has"),
        ("novel_name", "novel name"),
        ("novel_phrase", "novel phrase"),
    ):
        if text := getattr(s, field):
            yield f"{lead} “{text}”", put(field)
