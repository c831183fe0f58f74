"""The start page's skeleton and its list of stores. With a store to add to, it has only the form."""

from typing import Any
from urllib.parse import quote

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard.page import about
from summlens.dashboard.shell import navbar
from summlens.dashboard.start.following import POLL_MILLISECONDS
from summlens.dashboard.start.runs import Runs
from summlens.dashboard.start.workspace import DEMO, TOO_LARGE, UPLOAD_LIMIT, UPLOADS, Workspace
from summlens.dashboard.widgets import attributes
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.manifest import load_manifest
from summlens.pipeline.store.reader import StoreReader


def address_of(store: str) -> str:
    """From the start page."""
    return f"stores/{quote(store, safe='')}/" if store else "../"


def skeleton() -> Component:
    parts = [navbar(html.Span(className="me-auto")), html.Main(id="start"), dcc.Location("address"), dcc.Store("leave")]
    whole: Component = dbc.Container(parts, id="start-page", fluid=True)
    return whole


def new_store_page(workspace: Workspace) -> list[Component]:
    purpose = "See what each summary copies from its source, and what the source does not support."
    demo = [
        html.Button("Open the demo", id="demo", className="btn chip"),
        html.P(f"News summaries that are scored already. They are copied here, as {DEMO}.", className="hint"),
    ]
    stores = [
        html.H3(["Stores in ", html.Bdi(workspace.folder.name or "/", title=str(workspace.folder))]),
        html.Div(id="stores"),
        html.Div(demo, className="demo"),
        dcc.Interval("listing", interval=2 * POLL_MILLISECONDS),
    ]
    return [
        html.Div([html.H2("Score your summaries"), html.P(purpose)], className="opening"),
        html.Div([_file_card(workspace), html.Section(stores, className="panel")], className="side-by-side"),
        *_form(None),
    ]


def addition_page(workspace: Workspace, store: str) -> list[Component]:
    manifest = load_manifest(workspace.store(store))
    purpose = (
        f"It has {about(manifest)}. Another system's summaries join the examples that have their ids, "
        "and new ids become new examples. Only what is new is scored."
    )
    opening = [
        html.A("← Back to the map", href=address_of(store)),
        html.H2(["Add to ", html.Bdi(manifest.name)]),
        html.P(purpose),
    ]
    return [html.Div(opening, className="opening"), _file_card(workspace), *_form(store)]


def _file_card(workspace: Workspace) -> Component:
    kinds = (
        f"JSONL, JSON, CSV, Excel or Parquet, up to {UPLOAD_LIMIT / 1e9:g} GB. "
        f"It is saved in {workspace.folder.name}/{UPLOADS}."
    )
    drop = html.Button(
        [html.B("Drop a file here, or click to pick one"), html.Span(kinds, className="hint")],
        id="drop",
        **attributes(data_limit=UPLOAD_LIMIT, data_refusal=TOO_LARGE),
    )
    files: Any = workspace.inputs()
    choice = dbc.Select(files, id="input", placeholder="Choose a file" if files else "No file yet")
    parts = [
        html.H3("1. Choose a file"),
        drop,
        html.Div(id="upload-progress", role="status"),
        html.Label(["Or one from the folder", choice], className="field"),
        html.P(id="file-problem", className="refusal", role="alert"),
    ]
    return html.Section(parts, className="panel")


def _form(store: str | None) -> list[Component]:
    """`store` is the one to add to."""
    roles = (
        "Each summary is checked against the source. A reference is a summary that the others are also compared with. "
        "Other columns become filters."
    )
    columns = [
        html.H3("2. Check the columns"),
        html.P(roles, className="hint"),
        html.Label(["Sheet", dbc.Select(id="sheet")], id="sheet-field", className="field", hidden=True),
        html.Div(id="preview"),
        html.P(id="role-note", className="note", role="status"),
    ]
    name = dbc.Input(id="store-name", value=store, debounce=300, autoComplete="off")
    start = html.Button("Score" if store is None else "Add", id="begin", className="btn btn-primary")
    scoring = [
        html.H3("3. Choose a preset" if store is None else "3. Add it"),
        html.Div(dbc.RadioItems(id="preset", value="default"), hidden=store is not None),
        html.P(id="estimate", className="hint"),
        html.Div([html.Label(["Save as", name], className="field", hidden=store is not None), start], className="go"),
        html.Div(
            [html.Div(id="starting", role="status"), html.Button("Stop", id="cancel", className="btn chip")],
            id="waiting",
            hidden=True,
        ),
        html.P(id="run-problem", className="refusal", role="alert"),
        html.P("The same from a terminal:", className="hint"),
        html.Div(
            [html.Code(id="same-command"), dcc.Clipboard(target_id="same-command", title="Copy")], className="same"
        ),
    ]
    return [
        html.P("Reading the file…", id="reading", className="hint", role="status", hidden=True),
        html.Section(columns, id="columns-card", className="panel", hidden=True),
        html.Section(scoring, id="scoring-card", className="panel", hidden=True),
        dcc.Store("adding", data=store),
        *(dcc.Store(name) for name in ("uploaded", "reading-order", "begun")),
        dcc.Interval("watch", interval=POLL_MILLISECONDS / 2, disabled=True),
    ]


def store_list(runs: Runs) -> Component:
    lines = []
    for name in runs.workspace.stores():
        try:
            store = StoreReader(runs.workspace.store(name))
            now = runs.scoring(name, store)
        except SummLensError as error:
            lines.append(html.Li([html.Bdi(name), html.Span(str(error), className="hint")]))
            continue
        stands = "unfinished" if now.state == "idle" else "being scored"
        state: list[str | Component] = [] if now.state == "finished" else [", ", html.Span(stands, className="note")]
        described = html.Span([about(store.manifest), *state], className="hint")
        lines.append(html.Li(html.A([html.Bdi(name), described], href=address_of(name))))
    return html.Ul(lines) if lines else html.P("None yet. Each file that you score becomes one.", className="hint")
