"""The page's skeleton. The views fill it."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard import sections
from summlens.dashboard.widgets import attributes, button, meaning, put
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.basics.quadrants import QUADRANTS
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.manifest import Manifest
from summlens.pipeline.store.reader import StoreReader

POLL_MILLISECONDS = 1500


def facts(manifest: Manifest) -> dict[str, Any]:
    """What the scripts need to know of a store."""
    return preset_facts(manifest.preset) | {"systems": manifest.systems, "hasSupport": manifest.has_quadrants}


def preset_facts(preset: str) -> dict[str, Any]:
    return {
        "meanings": {name: meaning(name) for name in METRICS} | FLAGS | {q.name: f"It {q.meaning}." for q in QUADRANTS},
        "counts": [name for name, metric in METRICS.items() if metric.is_count],
        "threshold": 0.2 if preset == "paper" else 0.45,  # the paper's similarities are rescaled
        "credit": "BERTScore" if preset == "paper" else "embedding",
        "hasVectors": preset != "lexical",
    }


def about(manifest: Manifest) -> str:
    return (
        f"{counted(manifest.examples, 'example')}, {counted(len(manifest.systems), 'system')}, {manifest.preset} preset"
    )


def page(store: StoreReader, views: dict[str, dict[str, Any]], models: list[str]) -> Component:
    """`views` has, by the name of each view's state, its section and the fields that it reads."""
    manifest = store.manifest
    comparison = html.Section(id="comparison", className="comparison", **attributes(aria_label="Comparison"))
    return html.Div(
        [
            _header(manifest),
            _filter_bar(manifest),
            html.Div(id="problem", role="alert"),
            html.Main(
                [
                    sections.explore(),
                    sections.systems(store),
                    sections.curate(store),
                    sections.trial(models),
                    comparison,
                ]
            ),
            *(dcc.Store(name) for name in (*views, "shards", "failure")),
            dcc.Store("facts", data=facts(manifest) | {"views": views}),
            dcc.Interval("poll", interval=POLL_MILLISECONDS),
        ],
        id="page",
    )


def _header(manifest: Manifest) -> Component:
    made_with = f"{about(manifest)}. Models: {manifest.models_line or 'none'}. Signature: {manifest.signature_line}"
    links = [button(title, put("section", value=name), kind=f"to-{name}") for name, title in sections.TITLES.items()]
    return html.Header(
        [
            html.H1([html.I(className="logo"), "SummLens"]),
            html.Bdi(manifest.name, className="dataset", tabIndex=0, **attributes(data_tip=made_with)),
            html.Nav(links),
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
    said = [html.Summary(counted(len(notes), "note")), *(html.P(note) for note in notes)]
    folding = [html.Details(said, open=True, id="notes", className="note")] if notes else []
    return html.Section([*groups, *folding], id="filters", **attributes(aria_label="Filters"))
