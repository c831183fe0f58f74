"""The Systems page's skeleton."""

from dash import html

from summlens.dashboard.parts import Page
from summlens.dashboard.systems import everyone, paired
from summlens.dashboard.widgets import chart
from summlens.pipeline.store.reader import StoreReader


def systems_page(store: StoreReader) -> Page:
    lacks_support = not store.manifest.has_quadrants
    copying = [
        html.H2("Support against copying"),
        html.P(everyone.COPYING_HINT, className="rule"),
        chart("support-by-copying"),
    ]
    return Page(
        "systems",
        "Systems",
        [
            html.H2(["Systems", html.Small("means, with 95% intervals")]),
            html.Div(id="systems-table"),
            html.H2("Two, on the same examples"),
            html.Div(id="paired"),
            html.Div(copying, hidden=lacks_support),
        ],
        views=[everyone, paired],
        columns=6,
        order=paired.order,
    )
