"""An empty Dash app with the project's look, which works under any path and loads nothing from elsewhere."""

import mimetypes
from importlib.resources import files

import dash_bootstrap_components as dbc
from dash import Dash, html
from dash.development.base_component import Component

from summlens.dashboard.palette import css_variables
from summlens.dashboard.widgets import attributes

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="assets/logo.svg">{%css%}<style>COLOURS</style>
<script type="module" src="assets/theme.js"></script></head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""

# Windows' registry often says text/plain, and a browser runs no module that is served so.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def new_app() -> Dash:
    for ending, kind in _TYPES.items():
        mimetypes.add_type(kind, ending)
    app = Dash(
        __name__,
        assets_folder=str(files("summlens.assets")),
        assets_ignore=r"\.js$",  # they are modules, which import each other
        index_string=_INDEX.replace("COLOURS", css_variables()),
        title="SummLens",
        update_title="",
        suppress_callback_exceptions=True,  # views bring components of their own
        use_async=False,
        enable_mcp=False,
        add_log_handler=False,
    )
    # Every address is relative to the page, so a proxy's prefix need not be known. Dash's constructor refuses that.
    app.config.unset_read_only(["requests_pathname_prefix"])
    app.config.requests_pathname_prefix = "./"
    return app


def navbar(*parts: Component) -> Component:
    brand = html.H1([html.I(className="logo"), "SummLens"], className="navbar-brand")
    theme = html.Button("◐", id="theme", className="btn icon", **attributes(aria_label="Switch between light and dark"))
    return html.Header(dbc.Navbar([brand, *parts, theme], color="transparent", dark=False, expand=True))
