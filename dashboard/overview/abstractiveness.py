"""How abstractive each system or input is. A click on any part filters by it."""

import json
import math
from dataclasses import dataclass
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES, Style, group_styles
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import Change, button, chart, menu, put, title
from summlens.pipeline.analysis.profiles import Profiles, Scale
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.strict import Strict

FIELDS = (*SELECTION_FIELDS, "group_by")
OUTPUTS = ("by-group.children",)

_SIZES = (1, 2, 3, 4)  # of n-grams
_MOST_FREQUENT = 5
_FINE = 300  # summaries in each group, from which narrower bins show more than noise
_FIXED = {"fixedrange": True, "ticks": "", "ticklabelstandoff": 5}


class Grouping(Strict):
    group_by: str | None = None


@dataclass(frozen=True)
class _Group:
    name: str
    style: Style
    only: Change  # filters to it


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    by = view.read(Grouping).group_by or queries.store.manifest.input_facet or "system"
    return (charts(view.selection, queries, by, is_live=True),)


def charts(selection: Selection, queries: Queries, by: str, *, is_live: bool) -> list[Component]:
    if queries.means(selection, ["coverage"])["coverage"] is None:
        return []
    drawing = _Drawing(queries, selection, by)
    head: list[Component] = [html.H2("How abstractive" if is_live else f"How abstractive, by {title(by)}")]
    if is_live:
        head.append(menu("by", "group_by", {"One line for each": list(queries.index.categories)}, by))
    head.append(drawing.legend())
    if omitted := drawing.found.omitted:
        hint = " Filter to the ones that you want to see." if is_live else ""
        head.append(html.P(f"{omitted:,} more are not drawn.{hint}", className="hint"))
    lines = [
        _titled("Novel n-grams", "The share of a summary's n-grams that its source lacks.", drawing.novel_ngrams()),
        _titled("Compression", "How many times longer the source is than its summary.", drawing.compression()),
        _titled("Lead bias", "Where in the source a summary's evidence lies.", drawing.lead_bias()),
    ]
    fragments = (
        "Coverage is the share of words in fragments copied from the source, and density is those fragments' length. "
        "Extractive summaries lie at the top right."
    )
    lacking = "that the source lacks, with the number of summaries that have each."
    return [
        html.Div(head, className="grouping"),
        html.Div(lines, className="lines"),
        _titled("Coverage against density", fragments, html.Div(drawing.fragments(), className="multiples")),
        _titled("Names most often made up", f"Names {lacking}", drawing.most_frequent("novel_name")),
        _titled("Phrases most often made up", f"Runs of words {lacking}", drawing.most_frequent("novel_phrase")),
    ]


def _titled(name: str, hint: str, content: Component) -> Component:
    return html.Div([html.H3(name), html.P(hint, className="hint"), content])


def _powers(name: str, scale: Scale, every: int) -> Figure:
    """An axis in the units of the scale's bins, marked with the values that they stand for."""
    ticks = list(range(max(0, int(scale.bins.low)), int(scale.bins.high) + 1, every))
    marks = {"tickvals": ticks, "ticktext": [f"{2**tick}" for tick in ticks]}
    return figures.axis(name, scale.bins.low, scale.bins.high) | marks | _FIXED


class _Drawing:
    def __init__(self, queries: Queries, selection: Selection, by: str) -> None:
        self._queries, self._selection = queries, selection
        self.found = Profiles(queries, selection, by, len(GROUP_STYLES))
        everyone = queries.store.manifest.systems if by == "system" else list(queries.tally(EVERYTHING, by))
        styles = group_styles([value or "" for value in everyone], [value or "" for value in self.found.values])
        field = ("systems",) if by == "system" else ("facets", by)
        self._groups = [
            _Group(value or "(none)", styles[value or ""], put(*field, value=[value])) for value in self.found.values
        ]
        self._fineness = 2 if queries.count(selection) >= _FINE * len(self._groups) else 1

    def _label(self, group: _Group) -> list[Component]:
        glyph = html.I(className=f"glyph {group.style.symbol}", style={"background": group.style.colour})
        return [glyph, html.Bdi(group.name)]

    def legend(self) -> Component:
        return html.Div([html.Span(self._label(group)) for group in self._groups], className="group-key")

    def _within(self, column: str, low: float | None, high: float | None) -> Change:
        return put("ranges", column, value=self._selection.within(column, low, high).ranges[column])

    def _lines(self, name: str, x: Figure, y: str, traces: list[Figure], clicks: list[list[Change]]) -> Component:
        """`clicks` has, for each group and point, the filter that it sets besides the group's."""
        data = [
            {
                "name": figures.plain(group.name),
                "mode": "lines+markers",
                "line": {"color": group.style.colour, "width": 1.6},
                "marker": {"symbol": group.style.symbol, "size": 7},
                "cliponaxis": False,
                "customdata": [json.dumps([group.only, change]) for change in changes],
                "hovertemplate": "%{fullData.name}: %{y:.0%}<extra></extra>",
                **trace,
            }
            for group, trace, changes in zip(self._groups, traces, clicks, strict=True)
        ]
        shares = figures.axis(y) | {"tickformat": ".0%", "rangemode": "tozero"} | _FIXED
        layout = figures.layout(x, shares, hovermode="closest", meta={"paper": {"layout": {"showlegend": True}}})
        return chart(name, {"data": data, "layout": layout}, clickable=True)

    def novel_ngrams(self) -> Component:
        columns = [f"novel_{n}gram" for n in _SIZES]
        means = self.found.means(columns)
        clicks = [
            [
                self._within(column, int((mean or 0) * 100) / 100, None)
                for column, mean in zip(columns, own, strict=True)
            ]
            for own in means
        ]
        x = figures.axis("n", 0.8, 4.2, grid=False) | {"tickvals": _SIZES} | _FIXED
        return self._lines("novel-n-grams", x, "novel n-grams", [{"x": _SIZES, "y": own} for own in means], clicks)

    def _distribution(self, name: str, scale: Scale, x: Figure) -> Component:
        edges, bins = scale.bins.edges, scale.bins
        middles = ((edges[:-1] + edges[1:]) / 2).tolist()
        traces = [
            {"x": middles, "y": (own / own.sum()).tolist() if own.any() else []} for own in self.found.histograms(scale)
        ]
        clicks = [self._within(bins.column, *scale.range_of(place)) for place in range(bins.count)]
        return self._lines(name, x, "share of summaries", traces, [clicks] * len(traces))

    def compression(self) -> Component:
        top = max(4, math.ceil(math.log2(self._queries.extent("compression").usual_high)))
        scale = Scale(Bins("compression", 0, top, top * self._fineness), logarithmic=True)
        return self._distribution("compression", scale, _powers("compression (log scale)", scale, 1))

    def lead_bias(self) -> Component:
        scale = Scale(Bins("evidence_position", 0, 1, 5 * self._fineness))
        ticks = {"tickvals": [0, 0.25, 0.5, 0.75, 1], "ticktext": ["start", "¼", "½", "¾", "end"]}
        return self._distribution("lead-bias", scale, figures.axis("position of evidence", 0, 1) | ticks | _FIXED)

    def fragments(self) -> list[Component]:
        x = Scale(Bins("coverage", 0, 1, 20))
        y = Scale(Bins("density", -2, 7, 18), logarithmic=True)
        axes = figures.axis("coverage", 0, 1) | {"dtick": 0.5} | _FIXED, _powers("density", y, 2)
        across, up = ([self._within(s.bins.column, *s.range_of(i)) for i in range(s.bins.count)] for s in (x, y))
        panels: list[Component] = []
        for i, (group, counts) in enumerate(zip(self._groups, self.found.histograms(x, y), strict=True), 1):
            rows = counts.T.tolist()
            cells = figures.density(counts, x.bins, y.bins, group.style.colour) | {
                "text": rows,
                "customdata": [
                    [json.dumps([group.only, side, top]) if n else None for side, n in zip(across, row, strict=True)]
                    for top, row in zip(up, rows, strict=True)
                ],
                "hoverinfo": None,
                "hovertemplate": "summaries: %{text:,}<extra></extra>",
            }
            paper = {"title": {"text": figures.plain(group.name)}, "width": 360, "height": 340, "margin": {"t": 40}}
            figure = {"data": [cells], "layout": figures.layout(*axes, meta={"paper": {"layout": paper}})}
            drawn = chart(f"coverage-density-{i}", figure, clickable=True)
            panels.append(html.Div([html.Div(self._label(group), className="group"), drawn]))
        return panels

    def most_frequent(self, field: Literal["novel_name", "novel_phrase"]) -> Component:
        column: Any = f"{field}_list"
        lists = []
        for group, counts in zip(self._groups, self.found.most_frequent(column, _MOST_FREQUENT), strict=True):
            entries = [
                html.Li([button(text, group.only, put(field, value=text), kind="worded"), html.Span(f"{count:,}")])
                for text, count in counts.items()
            ]
            body = html.Ol(entries) if entries else html.P("None.", className="hint")
            lists.append(html.Div([html.Div(self._label(group), className="group"), body]))
        return html.Div(lists, className=f"multiples {field}")
