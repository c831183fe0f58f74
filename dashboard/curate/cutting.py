"""The filter that the view describes: its controls, its cost, and the examples at its edge."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.curate.rules import MENDING_FIELDS, cut_of, outcome_of
from summlens.dashboard.curate.twins import twin_rules
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES, NEUTRAL
from summlens.dashboard.view import CUT_FIELDS, View
from summlens.dashboard.widgets import (
    attributes,
    button,
    counted,
    meaning,
    menu,
    number,
    opening_row,
    put,
    title,
    toggle,
)
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.unscored import left_out, sentences
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.curate.cut import MEANS, Cut, trade_off
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.remarks import remarks_on

FIELDS = (*CUT_FIELDS, *MENDING_FIELDS)
OUTPUTS = ("cut-rules.children", "cut-by.children", "cut-cost.children", "trade-off.figure", "cut-edge.children")

_EDGE = 3


def order(view: View, queries: Queries) -> Any:
    cut = cut_of(view, queries)
    return queries.index.key(cut.ranked, cut.recipe.system)


def measured(queries: Queries) -> list[str]:
    return [name for name in MEANS if name in queries.computed()]


def mean_heads(names: list[str]) -> list[Component]:
    return [html.Th(name, className="number", **attributes(data_tip=f"Mean {name}. {meaning(name)}")) for name in names]


def render(view: View, queries: Queries) -> tuple[Any, ...]:
    outcome, names = outcome_of(view, queries), measured(queries)
    cut, system = outcome.cut, outcome.recipe.system
    gaps = sentences(left_out(queries, Selection(systems=(system,)), names)[system])
    notes = [*remarks_on(outcome), *(f"Means of {gap}." for gap in gaps)]
    if outcome.waiting:
        notes.insert(0, f"These figures will change: {len(outcome.waiting):,} mended summaries are yet to be scored.")
    cost = [_cost(outcome, names), *(html.P(note, className="note") for note in notes)]
    return _rules(view, queries, cut), _ranking(queries, cut), cost, _curves(cut), _edge(view, outcome)


def _rules(view: View, queries: Queries, cut: Cut) -> list[Component]:
    look, selection = view.look, view.selection
    filters: list[Any] = ["To keep or drop by any other filter, set it above or on the Explore page."]
    if selection.without("systems").filters_anything:
        ways = [
            button(way.title(), put("filtered", value=way), kind="", pressed=look.filtered == way)
            for way in ("keep", "drop")
        ]
        filters = [html.Div(ways, className="btn-group segments"), "the examples that pass the filters above."]
    counts = dict.fromkeys(look.drop_flags, 0) | queries.most_frequent(
        Selection(systems=selection.systems), "flags", len(FLAGS)
    )
    flags = [
        button(counted(flag, count), toggle("drop_flags", value=flag), pressed=flag in look.drop_flags, tip=FLAGS[flag])
        for flag, count in counts.items()
    ]
    return [
        html.Div(filters, className="rule"),
        html.Div(
            ["Drop flagged:", *flags] if flags else f"No summary of {selection.systems[0]} has a data flag.",
            className="rule",
        ),
        *twin_rules(queries, cut.recipe),
    ]


def _ranking(queries: Queries, cut: Cut) -> list[Component]:
    recipe, computed = cut.recipe, {*queries.computed(), cut.recipe.by}
    groups = queries.store.manifest.groups.items()
    offered = {group: [metric.name for metric in metrics if metric.name in computed] for group, metrics in groups}
    ends = [
        button(name, put("lowest", recipe.by, value=lowest), kind="", pressed=recipe.lowest == lowest)
        for name, lowest in (("Highest", False), ("Lowest", True))
    ]
    return [menu("By", "keep_by", offered, recipe.by), html.Div(ends, className="btn-group segments")]


def _cost(outcome: Outcome, names: list[str]) -> Component:
    rows = []
    for part, size in outcome.sizes.items():
        values = [size, *(outcome.means[part][name] for name in names)]
        cells = [html.Td(number(value), className="number") for value in values]
        rows.append(html.Tr([html.Th(part, scope="row"), *cells], className=part))
    head = html.Tr([html.Td(), html.Th("examples", className="number"), *mean_heads(names)])
    return html.Div(html.Table([html.Thead(head), html.Tbody(rows)], className="figures"), className="table-responsive")


def _curves(cut: Cut) -> Figure:
    shares = np.arange(5, 101) / 100
    traces, axes = [], {}
    for panel, name in enumerate((cut.recipe.by, "semantic" if cut.recipe.by == "novel_2gram" else "novel_2gram"), 1):
        on = {"xaxis": f"x{panel}", "yaxis": f"y{panel}", "hovertemplate": "%{x:.0%}: %{y:.3f}<extra></extra>"}
        for balanced, label in ((False, "overall"), (True, "balanced")):
            colour = GROUP_STYLES[0].colour if balanced == cut.recipe.balanced else NEUTRAL.colour
            line = {"color": colour, "width": 2, "dash": "dot" if balanced else "solid"}
            means = trade_off(cut, name, shares, balanced=balanced)
            traces.append(
                {"x": shares, "y": means, "mode": "lines", "line": line, "name": label, "showlegend": panel == 1, **on}
            )
        now = trade_off(cut, name, np.array([cut.recipe.share]), balanced=cut.recipe.balanced)
        here = {"x": [cut.recipe.share], "y": now, "mode": "markers", "showlegend": False}
        traces.append(here | on | {"marker": {"color": GROUP_STYLES[0].colour, "size": 10}})
        domain = [0, 0.43] if panel == 1 else [0.57, 1]
        axes[f"x{panel}"] = figures.axis("share kept", 0, 1.05) | {
            "domain": domain,
            "anchor": f"y{panel}",
            "tickformat": ".0%",
            "nticks": 4,
            "fixedrange": True,
        }
        axes[f"y{panel}"] = figures.axis(title(name)) | {"anchor": f"x{panel}", "nticks": 5, "fixedrange": True}
    layout = figures.layout(axes["x1"], axes["y1"], xaxis2=axes["x2"], yaxis2=axes["y2"], **figures.LEGEND_ABOVE)
    return {"data": traces, "layout": layout}


def _edge(view: View, outcome: Outcome) -> Component | None:
    """Without those that a label or a mend has moved across the line."""
    cut, queries = outcome.cut, outcome.queries
    if not 0 < cut.size < len(cut.ranked):
        return None
    above, below = cut.ranked[: cut.size], cut.ranked[cut.size :]
    sides = {
        "Last kept": above[(outcome.kept & ~outcome.mended)[above]][-_EDGE:],
        "First dropped": below[~outcome.kept[below]][:_EDGE],
    }
    tables = []
    for name, rows in sides.items():
        found = queries.rows(view.selection, queries.index.key(rows, cut.recipe.system).tolist(), [cut.recipe.by])
        head = [html.Th(name, className="id"), html.Th("summary"), html.Th(title(cut.recipe.by), className="number")]
        tables.append(html.Table([html.Thead(html.Tr(head)), html.Tbody([opening_row(row) for row in found])]))
    return html.Div(tables)
