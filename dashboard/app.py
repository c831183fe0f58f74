"""The app factory."""

import json
import threading
from contextlib import suppress
from dataclasses import asdict
from types import ModuleType
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from dash import ALL, Dash, Input, Output, State, no_update, set_props
from dash.exceptions import PreventUpdate

from summlens.dashboard import comparison, filters
from summlens.dashboard.explore import table
from summlens.dashboard.page import frame
from summlens.dashboard.pages import pages
from summlens.dashboard.parts import Binding, Page
from summlens.dashboard.privacy import keep_private
from summlens.dashboard.routes import routes
from summlens.dashboard.shell import new_app
from summlens.dashboard.start import following
from summlens.dashboard.view import SELECTION_FIELDS, view_of
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.reader import StoreReader

# The functions of main.js, and what they hear of.
_LISTENERS: dict[str, list[Input | State]] = {
    "start": [Input("setup", "data")],
    "changed": [Input("changes", "data")],
    "failed": [Input("failure", "data")],
    "drawn": [Input("quadrant-scatter", "figure")],
    "backdropDrawn": [Input("trial-map", "figure")],
    "hovered": [Input("quadrant-scatter", "hoverData")],
    "clicked": [Input("quadrant-scatter", "clickData")],
    "selected": [Input("quadrant-scatter", "selectedData")],
    "zoomed": [Input("quadrant-scatter", "relayoutData")],
}


def create_app(
    queries: Queries, host: str, token: str | None, models: dict[str, str], place: following.Place | None = None
) -> Dash:
    """`models` are the summarisers that the Try a text page may use, by the names that it shows."""
    app = _app_of(queries, host, token, models, place)
    store, answer, lock = queries.store, app.server.wsgi_app, threading.Lock()

    def answer_from_latest(environ: WSGIEnvironment, start: StartResponse) -> Any:
        """A store that has been added to gets a new app, so that nothing read before is mixed with it."""
        nonlocal store, answer
        with lock, suppress(SummLensError):  # the old app meets the same error, and shows it
            if store.is_stale():
                latest = Queries(Index(StoreReader(store.folder)))
                store, answer = latest.store, _app_of(latest, host, token, models, place).server.wsgi_app
        return answer(environ, start)

    app.server.wsgi_app = answer_from_latest
    return app


def _app_of(
    queries: Queries, host: str, token: str | None, models: dict[str, str], place: following.Place | None
) -> Dash:
    app, store = new_app(), queries.store
    own = pages(store, list(models))
    views = {filters: None} | {view: page.name for page in own for view in page.views}
    bindings = [*filters.BINDINGS, *comparison.bindings(store.manifest), *(b for page in own for b in page.bindings)]
    wiring = _wiring(own, views, bindings)
    app.layout = lambda: frame(store, own, wiring, place)  # for each visit, as it says how much is scored
    app.server.register_blueprint(routes(queries, models, own), url_prefix=f"{app.config.routes_pathname_prefix}api")
    for view in views:
        _register(app, view, queries)
    for name, heard in _LISTENERS.items():
        _call_script(app, f"{name}(...values)", *heard, at_start=name == "start")
    for binding in bindings:
        control, attribute = binding.control.split(".")
        _call_script(app, f"bound({json.dumps(binding.control)}, ...values)", Input(control, attribute))
    _call_script(app, "picked(...triggered)", Input({"clickable": ALL}, "clickData"))
    following.follow(app, queries, place)
    keep_private(app, host, token)
    return app


def _wiring(own: list[Page], views: dict[ModuleType, str | None], bindings: list[Binding]) -> dict[str, Any]:
    """What the scripts need to know of the pages."""
    stepped = [view for page in own if page.order for view in page.views]
    return {
        "pages": {page.name: page.columns for page in own},
        "views": {
            _state_of(view): {"section": page, "fields": (*view.FIELDS, "section")} for view, page in views.items()
        },
        "bindings": [asdict(binding) for binding in bindings],
        "tableOrder": (*SELECTION_FIELDS, *table.SORT_FIELDS),
        "anyOrder": sorted({field for view in stepped for field in view.FIELDS}),
    }


def _call_script(app: Dash, call: str, *heard: Input | State, at_start: bool = False) -> None:
    script = f"""(...values) => {{
        const {{ triggered }} = dash_clientside.callback_context;
        import("./assets/main.js").then((main) => main.{call});
    }}"""
    app.clientside_callback(script, *heard, prevent_initial_call=not at_start)


def _state_of(view: ModuleType) -> str:
    return f"{view.__name__.rpartition('.')[2]}-state"


def _register(app: Dash, view: ModuleType, queries: Queries) -> None:
    outputs = [Output(*name.split(".")) for name in view.OUTPUTS]

    @app.callback(outputs, Input(_state_of(view), "data"), prevent_initial_call=True)
    def render(state: dict[str, Any] | None) -> Any:
        if state is None:
            raise PreventUpdate
        try:
            return view.render(view_of(state, queries), queries)
        except SummLensError as error:
            set_props("failure", {"data": {"message": str(error), "state": state}})
            return [no_update] * len(outputs)

    if hasattr(view, "register"):
        view.register(app, queries)
