"""What a store's pages show of its scoring, and their way back to the start page."""

from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError

POLL_MILLISECONDS = 1500


@dataclass(frozen=True)
class Place:
    """Where a store stands in the server."""

    home: str | None  # the start page's address


def bar(place: Place | None) -> Component:
    return html.Div([html.A("Datasets", href=place.home)] if place and place.home else [], id="ways-out")


def strip() -> Component:
    return html.Div([html.Span(id="progress", role="status"), dcc.Interval("poll", interval=POLL_MILLISECONDS)])


def follow(app: Dash, queries: Queries, place: Place | None) -> None:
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
