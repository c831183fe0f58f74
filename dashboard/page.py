"""The frame around the pages: the navigation, the filters, the comparison, and what the scripts are told."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from summlens.dashboard import filters
from summlens.dashboard.comparison import comparison, default_settings
from summlens.dashboard.parts import Page
from summlens.dashboard.shell import navbar
from summlens.dashboard.start import following
from summlens.dashboard.widgets import attributes, button, meaning, put
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.basics.quadrants import LINE, QUADRANTS
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.manifest import Manifest, finished_shards
from summlens.pipeline.store.reader import StoreReader


def setup_of(manifest: Manifest) -> dict[str, Any]:
    """What the scripts need to know of a store."""
    known = preset_setup(manifest.preset)
    known["meanings"] |= {name: meaning(name, manifest) for name in manifest.metrics}
    if manifest.settings.bertscore:
        known["credit"] = "BERTScore"
    return known | {"hasSupport": manifest.has_quadrants}


def preset_setup(preset: str) -> dict[str, Any]:
    return {
        "meanings": {name: meaning(name) for name in METRICS} | FLAGS | {q.name: f"It {q.meaning}." for q in QUADRANTS},
        "line": LINE,
        "settings": default_settings(preset),
        "credit": "BERTScore" if preset == "paper" else "embedding",
        "hasVectors": preset != "lexical",
    }


def status_of(store: StoreReader) -> dict[str, Any]:
    """What tells an open page that the store has changed."""
    return {"version": store.manifest.version, "shards": len(finished_shards(store.folder))}


def about(manifest: Manifest) -> str:
    return (
        f"{counted(manifest.examples, 'example')}, {counted(len(manifest.systems), 'system')}, {manifest.preset} preset"
    )


def frame(store: StoreReader, pages: list[Page], wiring: dict[str, Any], place: following.Place | None) -> Component:
    manifest = store.manifest
    columns = [
        dbc.Col(_section(page), lg=page.columns, id=f"{page.name}-column", class_name="d-none") for page in pages
    ]
    columns.append(dbc.Col(comparison(manifest), lg=True, id="comparison-column"))
    whole: Component = dbc.Container(
        [
            _header(manifest, pages, place),
            following.strip(),
            filters.bar(manifest),
            html.Main(dbc.Row(columns, class_name="g-2")),
            _problem(),
            *(dcc.Store(name) for name in (*wiring["views"], "shards", "view", "changes", "failure")),
            dcc.Store("setup", data=setup_of(manifest) | wiring | status_of(store)),
        ],
        id="page",
        fluid=True,
    )
    return whole


def _section(page: Page) -> Component:
    label = attributes(aria_label=page.title)
    return html.Section(list(page.layout), id=page.name, className="section", tabIndex=0, **label)


def _header(manifest: Manifest, pages: list[Page], place: following.Place | None) -> Component:
    made_with = f"{about(manifest)}. Models: {manifest.models_line or 'none'}. Signature: {manifest.signature_line}"
    links = [button(page.title, put("section", value=page.name), kind=f"nav-link to-{page.name}") for page in pages]
    return navbar(
        html.Bdi(manifest.name, className="dataset", tabIndex=0, **attributes(data_tip=made_with)),
        dbc.Nav(links, pills=True, class_name="me-auto"),
        following.bar(place),
        filters.search(),
        html.Span(id="selected-count", role="status"),
    )


def _problem() -> Component:
    said = [html.P(id="problem-text"), html.A("Start afresh", href="./")]
    toast = dbc.Toast(said, id="problem", header="Something went wrong", is_open=False, dismissable=True)
    return html.Div(toast, className="toast-container position-fixed top-0 start-50 translate-middle-x p-2")
