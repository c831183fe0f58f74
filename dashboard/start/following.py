"""What a store's pages show of its scoring, and their ways to the start page."""

from dataclasses import dataclass
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from summlens.dashboard.start.runs import Runs, Scoring, scoring_of
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError

POLL_MILLISECONDS = 1500


@dataclass(frozen=True)
class Place:
    """Where a store stands in the server."""

    runs: Runs
    name: str
    adding: str  # the address of the page that adds to it
    home: str | None = None  # the start page's


def bar(place: Place | None) -> Component:
    links = {"Add data": place.adding, "All stores": place.home} if place else {}
    return html.Div([html.A(text, href=href) for text, href in links.items() if href], id="ways-out")


def strip() -> Component:
    actions = {"stop": "Stop", "go-on": "Go on", "forget": "Dismiss"}
    parts = [
        html.Span(id="progress", role="status"),
        html.Div(id="progress-bar"),
        *(html.Button(text, id=f"run-{name}", className="btn chip", hidden=True) for name, text in actions.items()),
        html.Span(id="run-refusal", role="alert"),
        dcc.Interval("poll", interval=POLL_MILLISECONDS),
    ]
    return html.Div(parts, id="scoring", hidden=True)


def progress_bar(done: int, total: int) -> Component:
    bar: Component = dbc.Progress(value=100 * done / total if total else 100, striped=not total, animated=not total)
    return bar


def in_words(scoring: Scoring) -> str:
    so_far = f"{scoring.done:,} of {scoring.total:,}"
    if scoring.state == "finished":
        return ""
    if not scoring.total:
        return "Reading the file and loading the models…"
    if scoring.state != "idle":
        return (
            f"Adding: {so_far}. It appears here when all is scored."
            if scoring.is_addition
            else f"{so_far} scored so far"
        )
    stands = "An addition is unfinished" if scoring.is_addition else f"{so_far} examples are scored"
    advice = "" if scoring.can_go_on else "Run the same command again to go on."
    return f"{stands}, and nothing is scoring any more. {scoring.failure or advice}".strip()


def follow(app: Dash, queries: Queries, place: Place | None) -> None:
    buttons = ("run-stop", "run-go-on", "run-forget")
    outputs = [Output("progress", "children"), Output("progress-bar", "children"), Output("scoring", "hidden")]
    outputs += [Output("poll", "disabled"), *(Output(name, "hidden") for name in buttons)]

    @app.callback(
        Output("run-refusal", "children"), *(Input(name, "n_clicks") for name in buttons), prevent_initial_call=True
    )
    def act(*_clicks: int) -> str:
        try:
            if place:
                actions = place.runs.stop, place.runs.go_on, place.runs.forget
                actions[buttons.index(ctx.triggered_id)](place.name)
        except SummLensError as error:
            return str(error)
        return ""

    @app.callback(outputs, Input("poll", "n_intervals"), Input("run-refusal", "children"))
    def poll(*_heard: Any) -> tuple[Any, ...]:
        try:
            now = place.runs.scoring(place.name, queries.store) if place else scoring_of(queries.store)
        except SummLensError:  # the frame meets the same error, and shows it
            raise PreventUpdate from None
        is_over = now.state == "finished"
        shown = now.state == "running", now.can_go_on, now.can_go_on and now.is_addition
        drawn = progress_bar(now.done, now.total) if now.state in ("running", "elsewhere") else None
        return in_words(now), drawn, is_over, is_over, *(not own for own in shown)
