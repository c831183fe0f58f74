"""The Curate page's skeleton."""

import shlex

from dash import html

from summlens.dashboard.curate import checking, cutting
from summlens.dashboard.parts import Page
from summlens.dashboard.widgets import attributes, chart
from summlens.pipeline.formats.writing.writers import WRITERS
from summlens.pipeline.store.reader import StoreReader


def curate_page(store: StoreReader) -> Page:
    lacks_support = not store.manifest.has_quadrants
    formats = html.Select(
        [html.Option(name) for name in WRITERS], id="format", className="form-select", **attributes(aria_label="Format")
    )
    downloads = [
        html.Button(part.title(), className="btn chip", **attributes(data_export=part))
        for part in ("kept", "dropped", "recipe", "labels")
    ]
    command = f"summlens filter {shlex.quote(str(store.folder))} --recipe recipe.json"
    return Page(
        "curate",
        "Curate",
        [
            html.H2("Cut"),
            html.Div(id="cut-rules"),
            html.Div(id="cut-share", hidden=lacks_support),
            html.Div(id="cut-cost"),
            html.Div(chart("trade-off"), hidden=lacks_support),
            html.Div(id="cut-edge"),
            html.H2("Check the cut"),
            html.Div(id="audit"),
            html.H2("Export"),
            html.Div([html.Div(formats, className="menu"), *downloads], className="rule"),
            html.P(id="export-status", role="status"),
            html.P("With the recipe, this gives the same rows again:", className="rule"),
            html.Code(id="command", **attributes(data_start=command)),
        ],
        views=[cutting, checking],
        order=cutting.order,
    )
