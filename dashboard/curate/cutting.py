"""The cut that the view describes: its controls, its cost, and the examples at its edge."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES, NEUTRAL
from summlens.dashboard.view import CUT_FIELDS, View
from summlens.dashboard.widgets import attributes, button, counted, meaning, number, opening_row, put, toggle
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.analysis.unscored import left_out, sentences
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.curate.audit import queue
from summlens.pipeline.curate.cut import MEANS, Cut, make_cut, trade_off, with_labels
from summlens.pipeline.curate.recipe import Recipe

FIELDS = CUT_FIELDS
OUTPUTS = ("cut-rules.children", "cut-cost.children", "trade-off.figure", "cut-edge.children")

_EDGE = 3


def cut_of(view: View, queries: Queries) -> Cut:
    look, filters = view.look, view.selection.without("systems")
    drop = [Selection(flags=look.drop_flags)] if look.drop_flags else []
    drops_filtered = look.filtered == "drop" and filters.filters_anything
    recipe = Recipe(
        format=1,
        system=view.selection.systems[0],
        only=EVERYTHING if drops_filtered else filters,
        drop=(*drop, *[filters] * drops_filtered),
        share=look.share / 100,
        balanced=look.balanced,
    )
    return make_cut(queries, with_labels(queries, recipe))


def order(view: View, queries: Queries) -> Any:
    cut = cut_of(view, queries)
    return queries.index.key(queue(queries, cut) if view.look.queue else cut.ranked, cut.recipe.system)


def render(view: View, queries: Queries) -> tuple[list[Component], list[Component], Figure, Component | None]:
    cut = cut_of(view, queries)
    system = cut.recipe.system
    measured = [name for name in MEANS if name in queries.computed()]
    gaps = sentences(left_out(queries, Selection(systems=(system,)), measured)[system])
    remarks = [html.P(remark, className="note") for remark in (*cut.remarks(), *(f"Means of {gap}." for gap in gaps))]
    return _rules(view, queries), [_cost(cut), *remarks], _curves(cut), _edge(view, queries, cut)


def _rules(view: View, queries: Queries) -> list[Component]:
    look, selection = view.look, view.selection
    filters: list[Any] = ["To cut by any other filter, set it above or on the Explore page."]
    if selection.without("systems").filters_anything:
        ways = [
            button(way.title(), put("filtered", value=way), kind="", pressed=look.filtered == way)
            for way in ("keep", "drop")
        ]
        filters = [html.Div(ways, className="segments"), "the examples that pass the filters above."]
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
            ["Drop flagged:", *flags] if flags else f"No summary of {selection.systems[0]} is flagged.",
            className="rule",
        ),
    ]


def _cost(cut: Cut) -> Component:
    head = [html.Th(name, className="number", **attributes(data_tip=f"Mean {name}. {meaning(name)}")) for name in MEANS]
    rows = [
        html.Tr(
            [html.Th(name, scope="row")]
            + [html.Td(number(value), className="number") for value in (int(mask.sum()), *cut.means(mask).values())],
            className=name,
        )
        for name, mask in cut.parts.items()
    ]
    return html.Table(
        [html.Thead(html.Tr([html.Td(), html.Th("examples", className="number"), *head])), html.Tbody(rows)],
        className="figures",
    )


def _curves(cut: Cut) -> Figure:
    shares = np.arange(5, 101) / 100
    traces, axes = [], {}
    for panel, name in enumerate(("semantic", "novel_2gram"), 1):
        on = {"xaxis": f"x{panel}", "yaxis": f"y{panel}", "hovertemplate": "%{x:.0%}: %{y:.3f}<extra></extra>"}
        for balanced, label in ((False, "best supported"), (True, "balanced")):
            colour = GROUP_STYLES[0].colour if balanced == cut.recipe.balanced else NEUTRAL.colour
            line = {"color": colour, "width": 2, "dash": "dot" if balanced else "solid"}
            means = trade_off(cut, name, shares, balanced=balanced)
            traces.append(
                {"x": shares, "y": means, "mode": "lines", "line": line, "name": label, "showlegend": panel == 1, **on}
            )
        here = {"x": [cut.recipe.share], "y": [cut.means(cut.automatic)[name]], "mode": "markers", "showlegend": False}
        traces.append(here | on | {"marker": {"color": GROUP_STYLES[0].colour, "size": 10}})
        domain = [0, 0.43] if panel == 1 else [0.57, 1]
        axes[f"x{panel}"] = figures.axis("share kept", 0, 1.05) | {
            "domain": domain,
            "anchor": f"y{panel}",
            "tickformat": ".0%",
            "nticks": 4,
            "fixedrange": True,
        }
        axes[f"y{panel}"] = figures.axis(name) | {"anchor": f"x{panel}", "nticks": 5, "fixedrange": True}
    layout = figures.layout(axes["x1"], axes["y1"], xaxis2=axes["x2"], yaxis2=axes["y2"], **figures.LEGEND_ABOVE)
    return {"data": traces, "layout": layout}


def _edge(view: View, queries: Queries, cut: Cut) -> Component | None:
    if not 0 < cut.size < len(cut.ranked):
        return None
    sides = {
        "Last kept": cut.ranked[max(0, cut.size - _EDGE) : cut.size],
        "First dropped": cut.ranked[cut.size : cut.size + _EDGE],
    }
    bodies = []
    for name, rows in sides.items():
        found = queries.rows(view.selection, queries.index.key(rows, cut.recipe.system).tolist(), ["semantic"])
        head = [html.Th(name, className="id"), html.Th("summary"), html.Th("semantic", className="number")]
        bodies.append(html.Table([html.Thead(html.Tr(head)), html.Tbody([opening_row(row) for row in found])]))
    return html.Div(bodies)
