"""The Curate page's skeleton."""

import dash_bootstrap_components as dbc
from dash import html

from summlens.dashboard.curate import checking, cutting, mending
from summlens.dashboard.curate.downloads import PARTS
from summlens.dashboard.parts import Binding, Page
from summlens.dashboard.widgets import attributes, chart
from summlens.pipeline.basics.shell import command_line
from summlens.pipeline.curate.export import ENDINGS, LINE_ALIGNED
from summlens.pipeline.store.reader import StoreReader

_BALANCED = "Keep the same share within each band of copying, so that the data does not grow more extractive."
_BINDINGS = (
    Binding("share.value", ("share",), default=100, replace=True),
    Binding("balanced.value", ("balanced",), default=False),
    Binding("format.value", ("format",), default="jsonl", replace=True),
    Binding("with-scores.value", ("with_scores",), default=False, replace=True),
    Binding("with-reasons.value", ("with_reasons",), default=False, replace=True),
)


def curate_page(store: StoreReader) -> Page:
    slider = dbc.Input(id="share", type="range", min=0, max=100, step=1, class_name="form-range", plaintext=True)
    share = [
        html.Label(["Keep the best", html.B(id="share-shown"), slider]),
        html.Div(dbc.Checkbox(id="balanced", label="Balanced"), **attributes(data_tip=_BALANCED)),
    ]
    formats = {ending: "line-aligned" if ending == LINE_ALIGNED else ending for ending in ENDINGS}
    options = [
        html.Label(["Format", dbc.Select(formats, id="format")], className="menu"),
        dbc.Checkbox(id="with-scores", label="With scores"),
        dbc.Checkbox(id="with-reasons", label="With the reason for each drop"),
    ]
    downloads = [html.Button(part.title(), className="btn chip", **attributes(data_export=part)) for part in PARTS]
    command = f"summlens filter {command_line(store.folder)} --recipe recipe.json"
    return Page(
        "curate",
        "Curate",
        [
            html.H2("Filter"),
            html.Div(id="cut-rules"),
            html.Div(share, id="cut-share"),
            html.Div(id="cut-by", className="rule"),
            html.Div(id="cut-cost"),
            chart("trade-off"),
            html.Div(id="cut-edge"),
            html.H2("Mend"),
            html.Div(id="mending"),
            html.P(id="mending-status", role="status"),
            html.H2("Check the filter"),
            html.Div(id="audit"),
            html.H2("Export"),
            html.Div(options, className="rule"),
            html.Div(downloads, className="rule"),
            html.P(id="export-status", role="status"),
            html.P("With the recipe, this gives the same rows again:", className="rule"),
            html.Code(id="command", **attributes(data_start=command)),
        ],
        views=[cutting, mending, checking],
        bindings=_BINDINGS,
        order=cutting.order,
    )
