"""The app factory."""

from importlib.resources import files
from types import ModuleType
from typing import Any

from dash import Dash, Input, Output, State, no_update, set_props
from dash.exceptions import PreventUpdate

from summlens.dashboard import filters
from summlens.dashboard.curate import checking, cutting
from summlens.dashboard.explore import abstractiveness, controls, facets, histograms, scatter, table
from summlens.dashboard.page import page
from summlens.dashboard.palette import css_variables
from summlens.dashboard.privacy import keep_private
from summlens.dashboard.routes import routes
from summlens.dashboard.systems import everyone, paired
from summlens.dashboard.trial import backdrop
from summlens.dashboard.view import parse_view
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError

# A view is a module with the FIELDS of the URL that it reads, the OUTPUTS that it fills, and `render`.
# It is drawn only while its page is the open one; the filters are on every page.
VIEWS: dict[ModuleType, str | None] = {
    **dict.fromkeys([scatter, controls, histograms, table, abstractiveness, facets], "explore"),
    **dict.fromkeys([everyone, paired], "systems"),
    **dict.fromkeys([cutting, checking], "curate"),
    backdrop: "try",
    filters: None,
}

# The functions of main.js, and what they hear of.
_LISTENERS: dict[str, list[Input | State]] = {
    "start": [Input("facts", "data")],
    "scored": [Input("shards", "data")],
    "failed": [Input("failure", "data")],
    "searched": [Input("search", "value")],
    "drawn": [Input("quadrant-scatter", "figure")],
    "backdropDrawn": [Input("trial-map", "figure")],
    "hovered": [Input("quadrant-scatter", "hoverData")],
    "clicked": [Input("quadrant-scatter", "clickData")],
    "selected": [Input("quadrant-scatter", "selectedData")],
    "zoomed": [Input("quadrant-scatter", "relayoutData")],
    "pickedCell": [Input("fragment-map", "clickData"), State("fragment-map", "figure")],
}

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}<style>COLOURS</style></head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(queries: Queries, host: str, token: str | None, models: dict[str, str]) -> Dash:
    """`models` are the summarisers that the Try a text page may use, by the names that it shows."""
    app = Dash(
        __name__,
        assets_folder=str(files("summlens.assets")),
        assets_ignore=r"\.js$",  # they are modules, which main.js imports
        index_string=_INDEX.replace("COLOURS", css_variables()),
        title="SummLens",
        update_title="",
        suppress_callback_exceptions=True,  # the fragment map comes and goes with its tab
        use_async=False,
        enable_mcp=False,
        add_log_handler=False,
    )
    views = {_store_of(view): {"section": own, "fields": (*view.FIELDS, "section")} for view, own in VIEWS.items()}
    app.layout = page(queries.store, views, list(models))
    app.server.register_blueprint(routes(queries, models))
    for view in VIEWS:
        _register(app, view, queries)
    for name, heard in _LISTENERS.items():
        call = f"(...values) => {{ import('/assets/main.js').then(main => main.{name}(...values)); }}"
        app.clientside_callback(call, *heard, prevent_initial_call=name != "start")
    _follow_scoring(app, queries)
    keep_private(app, host, token)
    return app


def _store_of(view: ModuleType) -> str:
    return f"{view.__name__.rpartition('.')[2]}-state"


def _register(app: Dash, view: ModuleType, queries: Queries) -> None:
    outputs = [Output(*name.split(".")) for name in view.OUTPUTS]

    @app.callback(outputs, Input(_store_of(view), "data"), Input("shards", "data"), prevent_initial_call=True)
    def render(state: dict[str, Any] | None, _shards: int) -> Any:
        if state is None:
            raise PreventUpdate
        try:
            return view.render(parse_view(state, queries.store.manifest), queries)
        except SummLensError as error:
            set_props("failure", {"data": {"message": str(error), "state": state}})
            return [no_update] * len(outputs)


def _follow_scoring(app: Dash, queries: Queries) -> None:
    """While the store is being scored, redraws the views as shards are finished."""
    store = queries.store
    outputs = Output("shards", "data"), Output("progress", "children"), Output("poll", "disabled")

    @app.callback(*outputs, Input("poll", "n_intervals"), State("shards", "data"))
    def poll(ticks: int | None, known: int | None) -> tuple[Any, str, bool]:
        try:
            done, total = store.examples_done(), store.manifest.examples
        except SummLensError as error:
            return no_update, str(error), True
        if done == total and not ticks:
            return no_update, "", True
        progress = f"{done:,} of {total:,} scored so far" if done < total else ""
        return no_update if done == known else done, progress, done == total
