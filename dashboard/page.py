"""The page's skeleton. The views fill it."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.widgets import GRAPH_CONFIG, attributes, meaning
from summlens.pipeline.flags import FLAGS
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.quadrants import QUADRANTS
from summlens.pipeline.store.manifest import Manifest

POLL_MILLISECONDS = 1500


def page(manifest: Manifest, fields_by_store: dict[str, tuple[str, ...]]) -> Component:
    facts = {
        "stores": fields_by_store,
        "systems": manifest.systems,
        "meanings": {name: meaning(name) for name in METRICS} | FLAGS | {q.name: f"It {q.meaning}." for q in QUADRANTS},
        "counts": [name for name, metric in METRICS.items() if metric.is_count],
        "threshold": 0.2 if manifest.preset == "paper" else 0.45,  # the paper's similarities are rescaled
        "credit": "BERTScore" if manifest.preset == "paper" else "embedding",
        "hasVectors": bool(manifest.models),
        "hasSupport": manifest.has_quadrants,
    }
    stores = [dcc.Store(name) for name in (*fields_by_store, "shards", "failure")]
    return html.Div(
        [
            _header(manifest),
            _filter_bar(manifest),
            html.Div(id="problem", role="alert"),
            html.Main([_overview(), html.Section(id="comparison", **attributes(aria_label="Comparison"))]),
            *stores,
            dcc.Store("facts", data=facts),
            dcc.Interval("poll", interval=POLL_MILLISECONDS),
        ],
        id="page",
    )


def _header(manifest: Manifest) -> Component:
    systems = f"{len(manifest.systems)} system{'s' * (len(manifest.systems) != 1)}"
    about = f"{manifest.examples:,} example{'s' * (manifest.examples != 1)}, {systems}, {manifest.preset} preset"
    made_with = f"Models: {', '.join(manifest.models) or 'none'}. Signature: {manifest.signature_line}"
    return html.Header(
        [
            html.H1([html.I(className="logo"), "SummLens"]),
            html.Bdi(manifest.name, className="dataset"),
            html.Span(about, className="about", tabIndex=0, **attributes(data_tip=made_with)),
            html.Span(id="progress", role="status"),
            html.Div(id="active-filters", className="chips"),
            _search(),
            html.Span(id="selected-count", role="status"),
            html.Button("◐", id="theme", className="icon", **attributes(aria_label="Switch between light and dark")),
        ]
    )


def _search() -> Component:
    search = [
        html.Label("Search", htmlFor="search", className="unseen"),
        dcc.Input(id="search", type="search", placeholder="Search in", debounce=0.25, autoComplete="off"),
        html.Select(id="search-scope", **attributes(data_field="search_in", aria_label="Where to search")),
    ]
    return html.Div(search, className="search")


def _filter_bar(manifest: Manifest) -> Component:
    notes = manifest.notes
    if manifest.preset == "lexical":
        notes = [*notes, "Scored without models. The default preset adds support and quadrants."]
    groups = [
        html.Div(id=name, className="chips", role="group", **attributes(aria_label=label))
        for name, label in (("system-picker", "Systems"), ("quadrant-chips", "Quadrants"))
    ]
    return html.Section(
        [*groups, *(html.P(note, className="note") for note in notes)], id="filters", **attributes(aria_label="Filters")
    )


def _overview() -> Component:
    hidden = {"visible": False}
    blank: Any = {"data": [], "layout": figures.layout(hidden, hidden)}
    graph = dcc.Graph(
        "quadrant-scatter",
        figure=blank,
        config=GRAPH_CONFIG | {"doubleClick": False},
        responsive=True,
        clear_on_unhover=True,
    )
    panels = [html.Div(id=name) for name in ("table", "abstractiveness", "facets")]
    return html.Section(
        [
            html.Div(id="scatter-controls"),
            html.Div([graph, html.Div(id="scatter-overlay")], id="map"),
            html.Div(id="scatter-caption"),
            html.Div(id="histograms"),
            html.Div([html.Div(id="tabs"), html.Div(id="pager")], id="tab-bar"),
            html.Div(panels, id="panels"),
        ],
        id="overview",
        **attributes(aria_label="Overview"),
    )
