"""Every system on the selection."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, interval, meaning
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.systems import SystemRow, headline_metrics, support_by_copying, system_rows
from summlens.pipeline.analysis.unscored import sentences
from summlens.pipeline.basics.quadrants import NAMES

FIELDS = SELECTION_FIELDS
OUTPUTS = ("systems-table.children", "support-by-copying.figure")

MIN_IN_BAND = 5
COPYING_HINT = (
    f"Bands of copying with {MIN_IN_BAND} summaries or more. A system that only copies more follows the others' line."
)


def render(view: View, queries: Queries) -> tuple[Component, Figure]:
    return systems_table(view.selection, queries), copying_figure(view.selection, queries)


def systems_table(selection: Selection, queries: Queries) -> Component:
    metrics = headline_metrics(queries)
    has_quadrants = queries.store.manifest.has_quadrants
    head = [html.Th("system"), *[html.Th("quadrants, %")] * has_quadrants]
    head += [
        html.Th(name.removeprefix("summary_"), className="number", **attributes(data_tip=meaning(name)))
        for name in metrics
    ]
    rows, gaps = [], []
    for system, row in system_rows(queries, selection, metrics).items():
        size = f"{row.summaries:,}"
        cells = [html.Th([html.Bdi(system), html.Small(size)], scope="row"), *[html.Td(_shares(row))] * has_quadrants]
        rows.append(html.Tr(cells + [_mean(row, name) for name in metrics]))
        gaps += [html.P([html.Bdi(system), f" – {line}"], className="note") for line in sentences(row.left_out)]
    return html.Div([html.Table([html.Thead(html.Tr(head)), html.Tbody(rows)], className="figures"), *gaps])


def _mean(row: SystemRow, metric: str) -> Component:
    left_out = sum(row.left_out.get(metric, {}).values())
    gap = [html.Small(f"{left_out:,} left out")] if left_out else []
    return html.Td([*interval(row.means.get(metric)), *gap], className="number")


def _shares(row: SystemRow) -> list[Component]:
    shares = [(name, row.quadrants[name]) for name in reversed(NAMES) if row.quadrants]
    bar = html.Div(
        [html.I(className=name, style={"flex": f"{share:.4f}"}) for name, share in shares], className="stack"
    )
    numbers = [html.Span(f"{100 * share:.0f}", className=f"marked {name}", title=name) for name, share in shares]
    return [bar, html.Small(numbers, className="shares")]


def copying_figure(selection: Selection, queries: Queries) -> Figure:
    systems = queries.store.manifest.systems
    traces = []
    for system, bands in support_by_copying(queries, selection).items():
        style = GROUP_STYLES[systems.index(system) % len(GROUP_STYLES)]
        known = [(x, band) for x, band in bands if band.n >= MIN_IN_BAND]
        errors = {
            "array": [(band.high or band.mean) - band.mean for _, band in known],
            "arrayminus": [band.mean - (band.low or band.mean) for _, band in known],
        }
        traces.append(
            {
                "name": figures.plain(system),
                "x": [x for x, _ in known],
                "y": [band.mean for _, band in known],
                "customdata": [band.n for _, band in known],
                "error_y": errors | {"thickness": 1, "width": 0, "color": style.colour},
                "mode": "lines+markers",
                "marker": {"color": style.colour, "symbol": style.symbol, "size": 8},
                "hovertemplate": "%{y:.2f} over %{customdata:,} summaries<extra></extra>",
            }
        )
    fixed = {"fixedrange": True}
    x, y = (
        figures.axis("mean lexical, in each of five bands", -0.03, 1.03) | fixed,
        figures.axis("mean semantic", 0, 1.05) | fixed,
    )
    return {"data": traces, "layout": figures.layout(x, y, **figures.LEGEND_ABOVE)}
