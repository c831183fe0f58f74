"""One line on how to read the map, which a browser shows until it is dismissed there."""

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from summlens.dashboard.view import View
from summlens.dashboard.widgets import attributes, title
from summlens.pipeline.analysis.queries import Queries

FIELDS = ("x", "y")
OUTPUTS = ("hint-text.children",)


def line() -> Component:
    close = html.Button(id="hint-close", className="btn-close", **attributes(aria_label="Dismiss this hint"))
    parts = [html.Span(id="hint-text"), close, dcc.Store("hint-dismissed", storage_type="local")]
    return html.Div(parts, id="hint", className="alert")


def render(view: View, queries: Queries) -> tuple[str]:
    x, y = view.selection.x, view.selection.y
    if queries.has_quadrants() and list(view.selection.quadrant_lines) == [x, y]:
        return ("A point is a summary: right copies more, higher is better supported.",)
    return (f"A point is a summary: {title(x)} across, {title(y)} up.",)


def register(app: Dash, _queries: Queries) -> None:
    dismissed, close = Output("hint-dismissed", "data"), Input("hint-close", "n_clicks")
    app.clientside_callback("() => true", dismissed, close, prevent_initial_call=True)
    app.clientside_callback("(is) => Boolean(is)", Output("hint", "hidden"), Input("hint-dismissed", "data"))
