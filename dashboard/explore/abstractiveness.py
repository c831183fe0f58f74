"""How abstractive the selection is. A click on any part filters by it."""

from typing import Literal

from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.explore.histograms import histogram, round_bins
from summlens.dashboard.palette import GROUP_STYLES
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import GRAPH_CONFIG, attributes, button, counted, meaning, note, put
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.unscored import left_out, tally, why

FIELDS = (*SELECTION_FIELDS, "tab")
OUTPUTS = ("abstractiveness.children",)


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    selection = view.selection
    if view.look.tab != "abstractiveness":
        return ([],)
    if not queries.count(selection):
        return ([note("No summary passes these filters.")],)
    parts = [
        _novel_ngrams(selection, queries),
        _fragments(selection, queries),
        histogram(selection, queries, "compression", "Compression"),
        histogram(selection, queries, "evidence_position", "Lead bias: where the evidence lies"),
        _most_frequent(selection, queries, "Novel names", "novel_name", "novel_name_list"),
        _most_frequent(selection, queries, "Novel phrases", "novel_phrase", "novel_phrase_list"),
    ]
    return (parts,)


def _novel_ngrams(selection: Selection, queries: Queries) -> Component:
    bars, names = [], [f"novel_{n}gram" for n in (1, 2, 3, 4)]
    gaps = left_out(queries, selection, names).values()
    for n, (name, mean) in enumerate(queries.means(selection, names).items(), 1):
        if mean is not None:
            bar = html.Span(html.I(style={"width": f"{mean:.1%}"}), className="track")
            change = put("ranges", name, value=(int(mean * 100) / 100, None))
            tip = f"{meaning(name)} Click for those at this mean or above."
            if reasons := tally(count for own in gaps for count in own.get(name, {}).items()):
                tip += f" Left out: {why(reasons)}."
            bars.append(button([f"{n}-grams", bar, html.B(f"{mean:.0%}")], change, kind="bar", tip=tip))
    return html.Div([html.Div("Novel n-grams", className="name"), *bars])


def _fragments(selection: Selection, queries: Queries) -> Component:
    whole = selection.without_filter_on("coverage").without_filter_on("density")
    x, y = round_bins(queries, "coverage"), round_bins(queries, "density", whole)
    counts = queries.histogram(whole, x, y)
    cells = figures.density(counts, x, y, GROUP_STYLES[0].colour)
    cells |= {"customdata": counts.T.tolist(), "hoverinfo": None, "hovertemplate": "%{customdata:,}<extra></extra>"}
    fixed = {"fixedrange": True, "nticks": 4, "ticks": "", "ticklabelstandoff": 4}
    layout = figures.layout(
        figures.axis("coverage", x.low, x.high) | fixed,
        figures.axis("density", y.low, y.high) | fixed,
        margin={"l": 44, "r": 8, "t": 4, "b": 38},
        height=170,
        meta={"coverage": x.edges.round(10).tolist(), "density": y.edges.round(10).tolist()},
    )
    tip = attributes(data_tip=f"Coverage: {meaning('coverage')} Density: {meaning('density')}")
    graph = dcc.Graph("fragment-map", figure={"data": [cells], "layout": layout}, config=GRAPH_CONFIG)
    return html.Div([html.Div("Coverage against density", className="name", **tip), graph])


def _most_frequent(
    selection: Selection,
    queries: Queries,
    name: str,
    field: str,
    column: Literal["novel_name_list", "novel_phrase_list"],
) -> Component:
    chosen = getattr(selection, field)
    chips = [
        button(counted(text, count), put(field, value=None if text == chosen else text), pressed=text == chosen)
        for text, count in queries.most_frequent(selection.without(field), column, 12).items()
    ]
    tip = attributes(data_tip="In how many summaries each stands, while the source lacks it.")
    return html.Div([html.Div(name, className="name", **tip), html.Div(chips or "None.", className="chips")])
