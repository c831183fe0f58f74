"""The skeleton of each page's left side. The views fill it."""

import shlex
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.widgets import GRAPH_CONFIG, attributes
from summlens.pipeline.formats.writing.writers import WRITERS
from summlens.pipeline.generate.choices import BASELINES
from summlens.pipeline.store.reader import StoreReader

TITLES = {"explore": "Explore", "systems": "Systems", "curate": "Curate", "try": "Try a text"}
MIN_IN_BAND = 5
COPYING_HINT = (
    f"Bands of copying with {MIN_IN_BAND} summaries or more. A system that only copies more follows the others' line."
)


def _graph(name: str, *, hidden: bool = False) -> Component:
    axis = {"visible": False}
    blank: Any = {"data": [], "layout": figures.layout(axis, axis)}
    style = {"display": "none"} if hidden else {}
    return dcc.Graph(name, figure=blank, config=GRAPH_CONFIG, responsive=True, clear_on_unhover=True, style=style)


def _section(name: str, parts: list[Component]) -> Component:
    return html.Section(parts, id=name, className="section", tabIndex=0, **attributes(aria_label=TITLES[name]))


def explore() -> Component:
    return _section(
        "explore",
        [
            html.Div(id="scatter-controls"),
            html.Div([_graph("quadrant-scatter"), html.Div(id="scatter-overlay", className="overlay")], id="map"),
            html.Div(id="scatter-caption"),
            html.Div(id="histograms"),
            html.Div([html.Div(id="tabs"), html.Div(id="pager")], id="tab-bar"),
            html.Div([html.Div(id=name) for name in ("table", "abstractiveness", "facets")], id="panels"),
        ],
    )


def curate(store: StoreReader) -> Component:
    lacks_support = not store.manifest.has_quadrants
    formats = html.Select([html.Option(name) for name in WRITERS], id="format", **attributes(aria_label="Format"))
    downloads = [
        html.Button(part.title(), className="chip", **attributes(data_export=part))
        for part in ("kept", "dropped", "recipe", "labels")
    ]
    command = f"summlens filter {shlex.quote(str(store.folder))} --recipe recipe.json"
    return _section(
        "curate",
        [
            html.H2("Cut"),
            html.Div(id="cut-rules"),
            html.Div(id="cut-share", hidden=lacks_support),
            html.Div(id="cut-cost"),
            html.Div(_graph("trade-off", hidden=lacks_support), className="" if lacks_support else "chart"),
            html.Div(id="cut-edge"),
            html.H2("Check the cut"),
            html.Div(id="audit"),
            html.H2("Export"),
            html.Div([html.Div(formats, className="menu"), *downloads], className="rule"),
            html.P(id="export-status", role="status"),
            html.P("With the recipe, this gives the same rows again:", className="rule"),
            html.Code(id="command", **attributes(data_start=command)),
        ],
    )


def systems(store: StoreReader) -> Component:
    lacks_support = not store.manifest.has_quadrants
    chart = [
        html.H2("Support against copying"),
        html.P(COPYING_HINT, className="rule"),
        html.Div(_graph("support-by-copying"), className="chart"),
    ]
    return _section(
        "systems",
        [
            html.H2(["Systems", html.Small("means, with 95% intervals")]),
            html.Div(id="systems-table"),
            html.H2("Two, on the same examples"),
            html.Div(id="paired"),
            html.Div(chart, hidden=lacks_support),
        ],
    )


def trial(models: list[str]) -> Component:
    def box(name: str, hint: str, rows: int, **more: Any) -> Component:
        return html.Textarea(id=f"trial-{name}", placeholder=hint, rows=rows, dir="auto", spellCheck="false", **more)

    tip = "To offer a model too: summlens serve STORE --model t5-small"
    options = [html.Option(name) for name in dict.fromkeys([*models, *BASELINES])]
    writers = [
        html.Label("Summary", htmlFor="trial-summary"),
        html.Div(
            html.Select(options, id="trial-model", **attributes(aria_label="Writer", data_tip=tip)), className="menu"
        ),
        html.Button("Write a summary", id="trial-write", className="chip"),
        html.Button("Write a headline", id="trial-headline", className="chip"),
    ]
    tidying = [
        html.Button(
            "Undo",
            id="trial-undo",
            className="chip",
            **attributes(data_tip="Take back the last typing, or what a button did"),
        ),
        html.Button("Redo", id="trial-redo", className="chip"),
        html.Button("Clear", id="trial-clear", className="chip"),
    ]
    reference = box("reference", "For ROUGE, and for the oracle.", 2, **attributes(aria_label="Reference"))
    return _section(
        "try",
        [
            html.Div([html.Label("Source", htmlFor="trial-source"), *tidying], className="line"),
            box("source", "Paste an article, a dialogue or a paper.", 5),
            html.Div(writers, className="line"),
            box("summary", "Type or paste a summary, or have one written.", 4),
            html.Details([html.Summary("Reference (optional)"), reference]),
            *(html.P(id=f"trial-{name}", role="status") for name in ("writing", "scoring")),
            html.Div([_graph("trial-map"), html.Div(id="trial-marks", className="overlay")], className="chart"),
        ],
    )
