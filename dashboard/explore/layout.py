"""The Explore page's skeleton."""

from dash import html

from summlens.dashboard.explore import controls, facets, hint, histograms, scatter, table
from summlens.dashboard.parts import Binding, Page
from summlens.dashboard.widgets import attributes, chart, put, radios

_TOOLS = {"lasso": "Lasso", "select": "Box", "zoom": "Zoom"}
_TABS = {"examples": "Examples", "facets": "Facets and flags"}


def explore_page() -> Page:
    zoom_out = attributes(data_do=[put("zoom")], data_tip="Zoom out to every row")
    tools = [html.Button("Fit", id="fit", className="btn chip", hidden=True, **zoom_out), radios("tool", _TOOLS)]
    dragging = html.Div(tools, className="tools", role="group", **attributes(aria_label="What dragging does"))
    tabs = radios("tabs", _TABS)  # dbc.Tabs cannot be reached by keyboard, and names panels that do not exist
    return Page(
        "explore",
        "Explore",
        [
            hint.line(),
            html.Div([html.Div(id="scatter-menus"), dragging], id="scatter-controls"),
            html.Div(chart("quadrant-scatter", over=[html.Div(id="scatter-overlay", className="overlay")]), id="map"),
            html.Div([html.Div(id="scatter-caption"), html.Div(id="other-map")], id="under-map"),
            html.Div(id="histograms"),
            html.Div([tabs, html.Div(id="pager")], id="tab-bar"),
            html.Div([html.Div(id="table"), html.Div(id="facets")], id="panels"),
        ],
        views=[scatter, controls, histograms, table, facets, hint],
        bindings=[Binding("tool.value", ("tool",), "lasso"), Binding("tabs.value", ("tab",), "examples")],
        order=table.order,
    )
