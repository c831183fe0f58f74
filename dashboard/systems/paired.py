"""Two systems, on the examples that they share."""

from dataclasses import replace
from itertools import islice
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.systems import tables
from summlens.dashboard.systems.choice import PAIR_FIELDS, chosen_metric, chosen_pair, measured, sortable
from summlens.dashboard.view import View
from summlens.dashboard.widgets import button, menu, opening_row, put
from summlens.pipeline.analysis.compared import RATE, described, headline_metrics, title
from summlens.pipeline.analysis.groups import groupable, groups
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import comparison, differences
from summlens.pipeline.analysis.selection import Transition
from summlens.pipeline.analysis.systems import Pairing
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.basics.shapes import Json

FIELDS = (*PAIR_FIELDS, "metric", "slice")
OUTPUTS = ("paired.children",)

_REGRESSIONS = 8
_MOST_GROUPS = 12
_BOLD = "Bold: the 95% interval leaves out 0."
_CAVEAT = " Those of semantic and flagged do not allow for the checker's errors."


def _listed(view: View, pairing: Pairing) -> Pairing:
    """Narrowed to the chosen cell of the quadrant table, if that is this pair's."""
    cell = view.selection.transition
    is_own = cell and cell.systems == (pairing.first, pairing.second)
    return replace(pairing, selection=view.selection) if is_own else pairing


def order(view: View, queries: Queries) -> Any:
    selection, metric = measured(view, queries), chosen_metric(view, queries)
    if pair := chosen_pair(view, queries):
        return _listed(view, Pairing(queries, selection, *pair)).worst_first(metric)
    return queries.ordered(selection, metric, described(queries.store.manifest, metric).better == "lower")


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    if not (pair := chosen_pair(view, queries)):
        is_alone = len(queries.store.manifest.systems) == 1
        lack = "This store has one system. To compare it, add another with summlens add."
        return ([html.P(lack if is_alone else "Press a second system above to compare the two.", className="rule")],)
    pairing, metric = Pairing(queries, measured(view, queries), *pair), chosen_metric(view, queries)
    listed, metrics = _listed(view, pairing), list(dict.fromkeys([*headline_metrics(queries), metric]))
    compared = comparison(pairing, metrics)
    parts = side_by_side(listed, compared, metrics, clickable=True)
    heading = [html.H3("Where B falls furthest behind A"), menu("in", "metric", {"Metrics": sortable(queries)}, metric)]
    parts.append(html.Div(heading, className="rule"))
    if cell := listed.selection.transition:
        moved = " to ".join(cell.quadrants)
        parts.append(html.P(f"Only from {moved}. The cell narrows this list, and no figure.", className="rule"))
    parts.append(_regressions(listed, metric))
    if metric in compared["differences"] and (columns := groupable(queries)):
        parts += _by_group(pairing, metric, columns, view.look.slice or columns[0])
    return (parts,)


def side_by_side(pairing: Pairing, compared: Json, metrics: list[str], *, clickable: bool) -> list[Component]:
    """The differences, and the moves between quadrants."""
    manifest = pairing.queries.store.manifest
    names = html.P([html.Bdi(pairing.second), " (B) minus ", html.Bdi(pairing.first), " (A)"], className="pair-names")
    gaps = tables.left_out_notes({"": compared["left_out"]}, metrics)
    if not (found := differences(compared, [RATE, *metrics])):
        return [names, html.P("These two share no scored example in the selection.", className="rule"), *gaps]
    rows = [(tables.metric_heading(manifest, name, scope="row"), own, name) for name, own in found.items()]
    legend = _BOLD + _CAVEAT if "semantic" in found else _BOLD
    halves = [html.Div([tables.differences_table("metric", rows), html.P(legend, className="rule"), *gaps])]
    if "semantic" in found:
        halves.append(html.Div([html.H3("From A's quadrant (rows) to B's"), _transitions(pairing, clickable)]))
    return [names, html.Div(halves, className="halves pair-figures")]


def _by_group(pairing: Pairing, metric: str, columns: list[str], by: str) -> list[Component]:
    parts = groups(pairing.queries, pairing.selection, by)
    rows = [
        (html.Th(html.Bdi(name), scope="row"), own.figures, metric)
        for name, part in islice(parts.items(), _MOST_GROUPS)
        if (own := replace(pairing, selection=part).differences([metric]).get(metric))
    ]
    heading = [html.H3(f"B minus A in {title(metric)}"), menu("for each", "slice", {"Columns": columns}, by)]
    shown = [html.Div(heading, className="rule"), tables.differences_table(title(by), rows)]
    if len(parts) > _MOST_GROUPS:
        shown.append(html.P(f"The {_MOST_GROUPS} most frequent of {len(parts):,} values.", className="rule"))
    return shown


def _transitions(pairing: Pairing, clickable: bool) -> Component:
    chosen, names = pairing.selection.transition, NAMES[::-1]
    counts = replace(pairing, selection=pairing.selection.without("transition")).transitions()
    most = max(counts.values(), default=1)

    def cell(before: str, after: str) -> Component:
        own = Transition(systems=(pairing.first, pairing.second), quadrants=(before, after))
        count = counts.get((before, after), 0)
        label = f"{before} to {after}: {count:,}"
        content: Component = html.Div(f"{count:,}", className="cell", title=label)
        if clickable:
            change = put("transition", value=None if own == chosen else own.model_dump())
            is_idle = not count and own != chosen
            content = button(
                f"{count:,}", change, kind="cell", pressed=own == chosen, label=label, tip=label, disabled=is_idle
            )
        return html.Td(content, style={"--weight": f"{(count / most) ** 0.5:.2f}"})

    head = [
        html.Td(),
        *(html.Th([html.I(className=f"glyph {name}"), html.Small(name[:5] + ".")], title=name) for name in names),
    ]
    rows = [html.Tr([html.Th(a, className=f"marked {a}", scope="row"), *(cell(a, b) for b in names)]) for a in names]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], id="transitions", className="figures")


def _regressions(pairing: Pairing, metric: str) -> Component:
    rows = [
        opening_row(b | {"values": {"a": a["values"][metric], "b": b["values"][metric]}})
        for a, b in pairing.regressions(metric, _REGRESSIONS)
    ]
    if not rows:
        return html.P("Nowhere.", className="rule")
    sides = (html.Th(side, className="number") for side in "AB")
    head = [html.Th("id", className="id"), html.Th("B's summary"), *sides]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], id="regressions")
