"""The start page's callbacks: from a file to its preview, to a run, to the map."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, html, no_update, set_props
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from summlens.dashboard.start import columns
from summlens.dashboard.start.following import progress_bar
from summlens.dashboard.start.layout import address_of
from summlens.dashboard.start.plan import Order, Plan, plan_for, sheets_of
from summlens.dashboard.start.runs import Runs
from summlens.dashboard.start.workspace import LINES, Workspace, is_store
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.formats.reading.decoding import format_of
from summlens.pipeline.store.manifest import load_manifest

_PRESETS = {
    "lexical": "No model: copying, names and numbers, ROUGE. Support is not checked.",
    "fast": "Checks each claim with a small model.",
    "default": "Asks a larger model where the small one is in doubt.",
    "thorough": "Asks both models about every claim.",
    "paper": "The default, with BERTScore as it is published.",
}
_ROUGHLY = "Times are rough, for this machine's CPU. A preset's first use also downloads its models."


def register(app: Dash, runs: Runs) -> None:
    _previewing(app, runs.workspace)
    _running(app, runs)


def _previewing(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("input", "options"), Output("input", "value"), Input("uploaded", "data"), prevent_initial_call=True
    )
    def list_upload(name: str) -> tuple[list[str], str]:
        return list(dict.fromkeys([*workspace.inputs(), name])), name

    @app.callback(
        Output("reading-order", "data"),
        Output("preview", "children"),
        Input("input", "value"),
        Input("sheet", "value"),
        Input({"role": ALL}, "value"),
        State("reading-order", "data"),
        State("adding", "data"),
        running=[(Output("reading", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def look(name: str | None, sheet: str | None, _roles: list[str], known: Json | None, adding: str | None) -> Any:
        if not name:
            raise PreventUpdate
        order = Order.model_validate(known) if known else None
        try:
            if not order or order.input != name:
                order = _first_order(workspace, name, adding)
            elif sheet and sheet != order.sheet:
                order = Order(input=name, store=order.store, is_addition=order.is_addition, sheet=sheet)
            elif not (order := _with_menus(order, workspace)):
                raise PreventUpdate
            plan = plan_for(order, workspace)
        except SummLensError as error:
            is_one_sheet = bool(order and order.input == name and order.sheet)  # another may do
            _show(str(error), has_columns=is_one_sheet, can_score=False)
            return order.model_dump() if order and is_one_sheet else None, None
        _show("", has_columns=True, can_score=not plan.preview.problem)
        return order.model_dump(), _previewed(plan)

    @app.callback(
        Output("preset", "options"),
        Output("estimate", "children"),
        Output("same-command", "children"),
        Input("reading-order", "data"),
        Input("preset", "value"),
        Input("store-name", "value"),
        prevent_initial_call=True,
    )
    def describe(known: Json | None, preset: str, store: str | None) -> Any:
        if not known:
            raise PreventUpdate
        try:
            plan = plan_for(_whole_order(known, preset, store), workspace)
        except SummLensError as error:
            return no_update, no_update, str(error)
        if plan.order.is_addition:
            own = load_manifest(plan.store).preset
            return (
                [],
                f"With the store's preset, {own}, it takes {duration(plan.seconds(own))}. {_ROUGHLY}",
                plan.command(),
            )
        options = [
            {"value": name, "label": [html.B(name), html.Span(duration(plan.seconds(name))), html.Small(meaning)]}
            for name, meaning in _PRESETS.items()
        ]
        return options, _ROUGHLY, plan.command()


def _first_order(workspace: Workspace, name: str, adding: str | None) -> Order:
    sheets = sheets_of(workspace.input(name))
    sheet = sheets[0] if len(sheets) > 1 else None
    store = workspace.new_store(name) if adding is None else adding
    set_props("sheet", {"options": sheets, "value": sheet})
    set_props("role-note", {"children": ""})
    set_props("sheet-field", {"hidden": sheet is None})
    set_props("store-name", {"value": store})
    return Order(input=name, store=store, is_addition=adding is not None, sheet=sheet)


def _with_menus(order: Order, workspace: Workspace) -> Order | None:
    """None if they say what is shown already, as when they have just been drawn."""
    before = plan_for(order, workspace).roles
    menus = {menu["id"]["role"]: menu["value"] for menu in ctx.inputs_list[2]}
    if all(role == columns.role_of(column, before) for column, role in menus.items()):
        return None
    dropped = [column for column, role in menus.items() if role == columns.OTHER != columns.role_of(column, before)]
    order = order.model_copy(update={"roles": columns.chosen_roles(menus, before)})
    after = plan_for(order, workspace).roles
    kept = [column for column in dropped if columns.role_of(column, after) != columns.OTHER]
    said = f"{kept[0]} keeps its role until another column takes it." if kept else ""
    set_props("role-note", {"children": said})
    return order


def _show(problem: str, *, has_columns: bool, can_score: bool) -> None:
    set_props("file-problem", {"children": problem})
    set_props("run-problem", {"children": ""})
    set_props("columns-card", {"hidden": not has_columns})
    set_props("scoring-card", {"hidden": not can_score})


def _previewed(plan: Plan) -> list[Component]:
    preview = plan.preview
    said = [html.P(preview.problem, className="refusal", role="alert")] if preview.problem else [_outcome(plan)]
    return [
        columns.table(preview, plan.roles, is_fixed=format_of(plan.input) == LINES),
        *said,
        *(html.P(note, className="note") for note in preview.notes),
    ]


def _outcome(plan: Plan) -> Component:
    preview = plan.preview
    about = "About " if plan.roles.system_column else ""
    words = f"{about}{counted(preview.examples, 'example')}, with summaries by {', '.join(preview.systems)}."
    if not plan.roles.document:
        joined = (
            "They join the store's examples by id." if plan.roles.id else "They join the store's examples in order."
        )
        words += f" {joined}" if plan.order.is_addition else " Without a source, they get only the reference metrics."
    return html.P(words, className="outcome")


def _whole_order(known: Json, preset: str, store: str | None) -> Order:
    return Order.model_validate(known | {"preset": preset, "store": (store or "").strip()})


def duration(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    minutes = max(1, round(seconds / 60))
    if minutes < 90:
        return f"about {counted(minutes if minutes < 15 else 5 * round(minutes / 5), 'minute')}"
    hours = round(minutes / 60)
    return f"about {counted(hours, 'hour') if hours < 48 else counted(round(hours / 24), 'day')}"


def _running(app: Dash, runs: Runs) -> None:
    def wait(*, is_waiting: bool, problem: str = "") -> None:
        set_props("watch", {"disabled": not is_waiting})
        set_props("waiting", {"hidden": not is_waiting})
        set_props("begin", {"disabled": is_waiting})
        set_props("run-problem", {"children": problem})

    @app.callback(
        Output("begun", "data"),
        Output("starting", "children"),
        Input("begin", "n_clicks"),
        State("reading-order", "data"),
        State("preset", "value"),
        State("store-name", "value"),
        prevent_initial_call=True,
    )
    def begin(_clicks: int, known: Json, preset: str, store: str | None) -> Any:
        try:
            runs.start(order := _whole_order(known, preset, store))
        except SummLensError as error:
            wait(is_waiting=False, problem=str(error))
            return no_update, no_update
        wait(is_waiting=True)
        return order.store, ["Reading the file and loading the models…", progress_bar(0, 0)]

    @app.callback(Input("cancel", "n_clicks"), State("begun", "data"), prevent_initial_call=True)
    def cancel(_clicks: int, store: str) -> None:
        runs.stop(store)

    @app.callback(Input("watch", "n_intervals"), State("begun", "data"), prevent_initial_call=True)
    def watch(_ticks: int, store: str) -> None:
        """Stays here until the input has been accepted, so that a refusal is shown beside the menus."""
        status = runs.status(store)
        if not status or status.state in ("failed", "stopped"):
            wait(is_waiting=False, problem=status.message if status else "")
        elif (status.total or status.state == "finished") and is_store(runs.workspace.store(store)):
            wait(is_waiting=False)
            set_props("leave", {"data": address_of(store)})
