"""Histograms to brush. Each is two clipped boxes, which cost the page far less than a chart; `brush.js` drives them."""

import math

from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, downloads, meaning, title
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Bins, Counts, Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection

FIELDS = SELECTION_FIELDS
OUTPUTS = ("histograms.children",)

_BINS = 20


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    selection, computed = view.selection, queries.computed()
    spare = [name for name in ("summary_words", "rouge1", "compression", "novel_2gram") if name in computed]
    columns = list(dict.fromkeys([selection.x, selection.y, *spare]))[:4]
    return ([histogram(selection, queries, column) for column in columns],)


def round_bins(queries: Queries, column: str, selection: Selection = EVERYTHING) -> Bins:
    """About twenty, with edges that people would choose."""
    low, _, high = queries.extent(column, selection)
    power = 10.0 ** math.floor(math.log10((high - low) / _BINS))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * _BINS * 1.3 >= high - low)
    if queries.store.manifest.metrics[column].is_count:
        step, high = max(1, step), high + 1
    first, last = math.floor(low / step), math.ceil(high / step - 1e-9)
    return Bins(column, first * step, last * step, last - first)


def histogram(selection: Selection, queries: Queries, column: str, caption: str | None = None) -> Component:
    bins = round_bins(queries, column)
    everything = queries.histogram(EVERYTHING, bins)
    chosen = queries.histogram(selection.without_filter_on(column), bins)
    layers = [_bars(everything, "all"), _bars(chosen, "chosen")]
    selected = queries.histogram(selection, bins) if column in selection.ranges else chosen
    if column in selection.ranges:
        low, high = selection.ranges[column]
        width = bins.high - bins.low
        left = 0 if low is None else max(0, (low - bins.low) / width)
        right = 0 if high is None else max(0, (bins.high - high) / width)
        layers.append(html.Div(className="brush", style={"left": f"{left:.2%}", "right": f"{right:.2%}"}))
    brush = attributes(
        data_brush={"column": column, "edges": bins.edges.round(10).tolist()},
        aria_label=f"Histogram of {title(column)}. The arrow keys move the filter's lower end; with Shift, its upper.",
    )
    form = ".9g" if column.startswith(OWN) else ",g"  # the user's may be years
    ends = f"{bins.low:{form}}", f"{bins.high:{form}}{'+' if queries.extent(column).high > bins.high else ''}"
    return html.Div(
        [
            html.Div(
                caption or title(column),
                className="name",
                **attributes(data_tip=meaning(column, queries.store.manifest)),
            ),
            html.Div(layers, className="bars", tabIndex=0, role="group", **brush),
            html.Div([html.Span(end) for end in ends], className="ends"),
            downloads(title(column), _figure(bins, ends[1], selected)),
        ],
        className="histogram",
    )


def _figure(bins: Bins, high: str, counts: Counts) -> Figure:
    """For a paper, with true heights."""
    middles = (bins.edges[:-1] + bins.edges[1:]) / 2
    bars = {
        "type": "bar",
        "x": middles.round(10).tolist(),
        "y": counts.tolist(),
        "marker": {"color": GROUP_STYLES[0].colour},
    }
    name = title(bins.column) + (" (the last bar includes all higher values)" if high.endswith("+") else "")
    x = figures.axis(name, bins.low, bins.high, grid=False)
    return {"data": [bars], "layout": figures.layout(x, figures.axis("summaries"), bargap=0.08)}


def _bars(counts: Counts, kind: str) -> Component:
    """Heights are square roots, on each layer's own scale, so that neither a pile nor a small selection is flat."""
    corners = []
    for i, count in enumerate(counts.tolist()):
        left, right = i / len(counts), (i + 0.88) / len(counts)
        top = 1 - max(math.sqrt(count / counts.max()), 0.03) if count else 1
        corners += [(left, 1), (left, top), (right, top), (right, 1)]
    outline = ", ".join(f"{x:.1%} {y:.1%}" for x, y in corners)
    return html.Div(className=kind, style={"clipPath": f"polygon({outline})"})
