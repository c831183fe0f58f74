"""Two systems, on the examples that they share."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, button, interval, meaning, menu, note, opening_row, put, title
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Transition
from summlens.pipeline.analysis.systems import AT_EQUAL_COPYING, Difference, Pairing, headline_metrics
from summlens.pipeline.analysis.unscored import sentences
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.quadrants import NAMES
from summlens.pipeline.metrics.catalogue import METRICS

FIELDS = (*SELECTION_FIELDS, "first", "second", "metric", "slice")
OUTPUTS = ("paired.children",)

_REGRESSIONS = 8


def _pairing(view: View, queries: Queries) -> tuple[Pairing, str]:
    manifest, look = queries.store.manifest, view.look
    systems = sorted(manifest.systems, key=lambda system: system == REFERENCE)
    first, second = look.first or systems[0], look.second or systems[:2][-1]
    return Pairing(queries, view.selection, first, second), look.metric or (
        "semantic" if manifest.has_quadrants else "lexical"
    )


def order(view: View, queries: Queries) -> Any:
    pairing, metric = _pairing(view, queries)
    return pairing.worst_first(metric)


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    index, manifest = queries.index, queries.store.manifest
    if len(manifest.systems) < 2:
        return ([note("This store has one system, so there are no two to compare.")],)
    pairing, metric = _pairing(view, queries)
    own = [name for name in {**index.categories, **index.numbers} if name.startswith(OWN)]
    menus = [
        menu("A", "first", {"Systems": manifest.systems}, pairing.first),
        menu("B", "second", {"Systems": manifest.systems}, pairing.second),
        menu("by", "metric", {"Metrics": [name for name in queries.computed() if name in METRICS]}, metric),
    ]
    sliced_by = view.look.slice or next(iter(own), None)
    parts = [html.Div(menus, className="rule"), *comparison(pairing, metric)]
    if not pairing.differences([metric]):
        return (parts,)
    parts += [html.H3(f"Where B falls furthest behind A in {metric}"), _regressions(pairing, metric)]
    if sliced_by:
        heading = html.Div(
            [html.H3(f"B less A in {metric}"), menu("for each", "slice", {"Your columns": own}, sliced_by)],
            className="rule",
        )
        parts += [heading, _differences(title(sliced_by), pairing.by_slice(metric, sliced_by))]
    return (parts,)


def comparison(pairing: Pairing, metric: str, *, clickable: bool = True) -> list[Component]:
    metrics = list(dict.fromkeys([metric, *headline_metrics(pairing.queries)]))
    gaps = [html.P(line, className="note") for line in sentences(pairing.left_out(metrics))]
    if not (differences := pairing.differences(metrics)):
        return [note("These two share no scored example in the selection."), *gaps]
    if alike := pairing.at_equal_copying():
        differences = dict([*list(differences.items())[:1], (AT_EQUAL_COPYING, alike), *differences.items()])
    halves = [html.Div([html.H3("B less A"), _differences("metric", differences), *gaps])]
    if pairing.queries.store.manifest.has_quadrants:
        halves.append(html.Div([html.H3("From A's quadrant (rows) to B's"), _transitions(pairing, clickable)]))
    return [html.Div(halves, className="halves")]


def _differences(what: str, differences: dict[str, Difference]) -> Component:
    head = [html.Th(what), *(html.Th(name, className="number") for name in ("mean", "B higher", "tied", "B lower"))]
    rows = []
    for name, own in differences.items():
        mean, counts = own.estimate, (own.higher, own.estimate.n - own.higher - own.lower, own.lower)
        is_clear = mean.low is not None and mean.high is not None and mean.low * mean.high > 0
        cells = [
            html.Th(name, scope="row", **attributes(data_tip=meaning(name) if what == "metric" else None)),
            html.Td(interval(mean, signed=True), className="number clear" if is_clear else "number"),
        ]
        rows.append(html.Tr(cells + [html.Td(f"{count:,}", className="number") for count in counts]))
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], className="figures")


def _transitions(pairing: Pairing, clickable: bool) -> Component:
    chosen, names = pairing.selection.transition, NAMES[::-1]
    counts = replace(pairing, selection=pairing.selection.without("transition")).transitions()
    most = max(counts.values(), default=1)

    def cell(before: str, after: str) -> Component:
        own = Transition(systems=(pairing.first, pairing.second), quadrants=(before, after))
        count, change = (
            counts.get((before, after), 0),
            put("transition", value=None if own == chosen else own.model_dump()),
        )
        if not clickable:
            return html.Td(f"{count:,}", style={"text-align": "center"})
        label = f"{before} to {after}: {count:,}"
        chooser = button(
            f"{count:,}", change, kind="cell", pressed=own == chosen, label=label, tip=label, disabled=not count
        )
        return html.Td(chooser, style={"--weight": f"{(count / most) ** 0.5:.2f}"})

    head = [
        html.Td(),
        *(html.Th([html.I(className=f"glyph {name}"), html.Small(name[:5] + ".")], title=name) for name in names),
    ]
    rows = [html.Tr([html.Th(a, className=f"marked {a}", scope="row"), *(cell(a, b) for b in names)]) for a in names]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], id="transitions", className="figures")


def _regressions(pairing: Pairing, metric: str) -> Component:
    queries, selection = pairing.queries, pairing.selection
    after = queries.rows(selection, pairing.worst_first(metric)[:_REGRESSIONS].tolist(), [metric])
    before = queries.rows(selection, [queries.index.key(row["row"], pairing.first) for row in after], [metric])
    sign = -1 if metric in METRICS and METRICS[metric].better == "lower" else 1
    rows = [
        opening_row(b | {"values": {"a": a["values"][metric], "b": b["values"][metric]}})
        for a, b in zip(before, after, strict=True)
        if sign * b["values"][metric] < sign * a["values"][metric]
    ]
    head = [
        html.Th("id", className="id"),
        html.Th("B's summary"),
        *(html.Th(side, className="number") for side in "AB"),
    ]
    return html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], id="regressions") if rows else note("Nowhere.")
