"""The button that saves the HTML report."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component

from summlens.dashboard.systems.choice import chosen_pair, pressed
from summlens.dashboard.view import parse_view
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.report import build_report
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json


def report_button() -> Component:
    tip = "One HTML file on the pressed systems and the pair, over all examples. It needs no server."
    button = dbc.Button("Download report", id="save-report", color="link", class_name="chip", title=tip)
    return html.Div([button, dcc.Download("report-file")])


def register(app: Dash, queries: Queries) -> None:
    @app.callback(
        Output("report-file", "data"),
        Input("save-report", "n_clicks"),
        State("view", "data"),
        running=[(Output("save-report", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def save(_clicks: int, state: Json) -> Any:
        from summlens.dashboard.systems.report_page import report_page  # it imports the pages

        try:
            queries.store.require_finished()
            view = parse_view(state, queries.store.manifest)
            selection = Selection(systems=tuple(pressed(view, queries)))
            report = build_report(queries, selection, chosen_pair(view, queries))
            return {"content": report_page(queries, report), "filename": "report.html", "type": "text/html"}
        except SummLensError as error:
            set_props("failure", {"data": {"message": str(error), "state": state}})
            return no_update
