"""The start page's app."""

from typing import Any
from urllib.parse import parse_qs

from dash import Dash, Input, Output, html, set_props
from flask import Flask, request

from summlens.dashboard.privacy import keep_private
from summlens.dashboard.shell import new_app
from summlens.dashboard.start import form, layout
from summlens.dashboard.start.runs import Runs
from summlens.dashboard.start.workspace import TOO_LARGE, UPLOAD_LIMIT
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json


def create_start_app(runs: Runs, host: str, token: str | None, *, is_one_store: bool = False) -> Dash:
    """For one store, it only adds to that."""
    app, workspace = new_app(), runs.workspace
    app.layout = layout.skeleton()
    form.register(app, runs)
    app.clientside_callback("() => { import('./assets/start.js'); }", Input("address", "search"))
    app.clientside_callback("(to) => { location.assign(to); }", Input("leave", "data"), prevent_initial_call=True)

    @app.callback(Output("start", "children"), Input("address", "search"))
    def page(search: str | None) -> Any:
        store = "" if is_one_store else parse_qs((search or "").removeprefix("?")).get("add", [None])[0]
        try:
            return layout.new_store_page(workspace) if store is None else layout.addition_page(workspace, store)
        except SummLensError as error:
            return html.P(str(error), className="refusal", role="alert")

    if not is_one_store:
        _list_stores(app, runs)

    server: Flask = app.server

    @server.put(f"{app.config.routes_pathname_prefix}upload")
    def upload() -> Json | tuple[Json, int]:
        if (request.content_length or 0) > UPLOAD_LIMIT:
            return {"error": TOO_LARGE}, 413
        try:
            return {"name": workspace.receive(request.args.get("name", ""), request.stream)}
        except SummLensError as error:
            return {"error": str(error)}

    keep_private(app, host, token)
    return app


def _list_stores(app: Dash, runs: Runs) -> None:
    @app.callback(Output("stores", "children"), Input("listing", "n_intervals"))
    def stores(_ticks: int | None) -> Any:
        return layout.store_list(runs)

    @app.callback(Input("demo", "n_clicks"), prevent_initial_call=True)
    def demo(_clicks: int) -> None:
        try:
            set_props("leave", {"data": layout.address_of(runs.workspace.demo())})
        except SummLensError as error:
            set_props("file-problem", {"children": str(error)})
