"""The Overview page's skeleton, and the same page for a report."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.overview import abstractiveness, sentences, slices
from summlens.dashboard.parts import Page
from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries


def overview_page() -> Page:
    waiting = html.P("Reading the sources…", className="hint")
    return Page("overview", "Overview", _frame(None, waiting, None), [sentences, slices, abstractiveness], columns=12)


def still(view: View, queries: Queries) -> list[Component]:
    """For a page that has no server. It groups by input where there are several."""
    by = queries.store.manifest.input_facet or "system"
    return _frame(
        sentences.render(view, queries)[0],
        slices.render(view, queries)[0],
        abstractiveness.charts(view.selection, queries, by, is_live=False),
    )


def _frame(said: Any, trouble: Any, charts: Any) -> list[Component]:
    top = [
        html.Div([html.H2("In short"), html.Div(said, id="in-short")]),
        html.Div([html.H2("Where the trouble is"), html.Div(trouble, id="trouble")]),
    ]
    return [html.Div([html.Div(top, className="lead-parts"), html.Div(charts, id="by-group")], className="overview")]
