"""The start page and the stores' apps, under one address. Each app has the guards of privacy.py."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from dash import Dash
from flask import Flask, abort

from summlens.dashboard.app import create_app
from summlens.dashboard.start.app import create_start_app
from summlens.dashboard.start.following import Place
from summlens.dashboard.start.runs import Runs
from summlens.dashboard.start.workspace import Workspace
from summlens.pipeline.analysis.index import Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.reader import StoreReader

_ADD = "add/"


def folder_site(folder: Path, host: str, token: str | None, models: dict[str, str]) -> WSGIApplication:
    """The start page, with each of the folder's stores at stores/NAME/."""
    runs = Runs(Workspace(folder))
    home = create_start_app(runs, host, token)
    apps: dict[str, Dash] = {}
    lock = threading.Lock()

    # A route of the start page's, so that no store is opened for a request that its guards refuse.
    def visit(name: str, rest: str = "") -> WSGIApplication:
        with lock:
            try:
                if name not in apps:
                    queries = Queries(Index(StoreReader(runs.workspace.store(name))))
                    place = Place(runs, name, f"../../?{urlencode({'add': name})}", "../../")
                    apps[name] = _store_app(queries, host, token, models, place)
            except SummLensError as error:
                abort(404, str(error))
        return _at(apps[name], rest)

    server: Flask = home.server
    for rule in ("stores/<name>/", "stores/<name>/<path:rest>"):
        server.add_url_rule(home.config.routes_pathname_prefix + rule, view_func=visit, methods=["GET", "POST"])
    return server


def store_site(queries: Queries, host: str, token: str | None, models: dict[str, str]) -> WSGIApplication:
    """One store. It takes uploads from this machine alone: a token is passed on to people who only label."""
    if token:
        server: Flask = _store_app(queries, host, token, models, None).server
        return server
    runs = Runs(Workspace(queries.store.folder))
    app = _store_app(queries, host, token, models, Place(runs, "", _ADD))
    adding = create_start_app(runs, host, token, is_one_store=True)
    prefix = app.config.routes_pathname_prefix + _ADD

    def answer(environ: WSGIEnvironment, start: StartResponse) -> Any:
        path = environ["PATH_INFO"]
        return (_at(adding, path.removeprefix(prefix)) if path.startswith(prefix) else app.server)(environ, start)

    return answer


def _store_app(queries: Queries, host: str, token: str | None, models: dict[str, str], place: Place | None) -> Dash:
    def warm() -> None:
        with suppress(SummLensError):  # the page meets the same error, and shows it
            queries.index.refresh()

    app = create_app(queries, host, token, models, place)
    threading.Thread(target=warm, daemon=True).start()
    return app


def _at(app: Dash, path: str) -> WSGIApplication:
    """The app's answer for one of its own paths."""
    return lambda environ, start: app.server(environ | {"PATH_INFO": app.config.routes_pathname_prefix + path}, start)
