"""The Systems page's skeleton."""

from dash import html

from summlens.dashboard.curate import sampling
from summlens.dashboard.parts import Page
from summlens.dashboard.systems import everyone, opening, paired
from summlens.dashboard.systems.charts import COPYING_HINT
from summlens.dashboard.systems.download import report_button
from summlens.dashboard.widgets import chart
from summlens.pipeline.store.reader import StoreReader


def systems_page(store: StoreReader) -> Page:
    copying = [html.H2("Support against copying"), html.P(COPYING_HINT, className="rule"), chart("support-by-copying")]
    return Page(
        "systems",
        "Systems",
        [
            html.Div([html.Div(id="pair", className="rule"), report_button()], id="systems-bar"),
            html.Div(id="answer"),
            html.P(id="intervals-caption", className="rule"),
            html.Div(chart("intervals"), id="intervals-frame"),
            html.Div(id="sample"),
            html.H2("The pair, on the same examples"),
            html.Div(id="paired"),
            html.H2(["Every system", html.Small("means, with 95% intervals")]),
            html.Div(id="systems-table"),
            html.Div(id="agreement"),
            html.Div(copying, id="copying", hidden=not store.manifest.has_quadrants),
        ],
        views=[opening, paired, everyone, sampling],
        columns=6,
        order=paired.order,
    )
