"""The frame and the options of the comparison. `comparison.js` draws the texts, so that no setting waits for us."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from summlens.dashboard.parts import Binding
from summlens.dashboard.widgets import attributes, radios
from summlens.pipeline.store.manifest import Manifest


def default_settings(preset: str) -> dict[str, Any]:
    threshold = 0.2 if preset == "paper" else 0.45  # the paper's similarities are rescaled
    return {"vectors": "contextual", "threshold": threshold, "top": 3, "grey": False, "stacked": False}


def bindings(manifest: Manifest) -> list[Binding]:
    defaults = default_settings(manifest.preset).items()
    return [Binding(f"{name}-option.value", (name,), default, replace=True) for name, default in defaults]


def comparison(manifest: Manifest) -> Component:
    tip = "Contextual compares words in their sentences, and static compares them on their own."
    similarity = [
        html.Div(
            radios("vectors-option", {"contextual": "Contextual", "static": "Static"}), **attributes(data_tip=tip)
        ),
        _slider("threshold", "Threshold", min=0, max=1, step=0.05),
        _slider("top", "Top matches", min=1, max=5, step=1),
    ]
    options = [
        html.Div(similarity, className="vstack gap-2", hidden=manifest.preset == "lexical"),
        dbc.Switch(id="grey-option", label="Grey out stop words"),
        dbc.Switch(id="stacked-option", label="Stack the texts"),
    ]
    menu = dbc.DropdownMenu(
        html.Div(options, className="vstack gap-2"),
        id="options",
        label="Options",
        align_end=True,
        color="link",
        toggle_class_name="chip text-decoration-none px-2",
    )
    parts = [
        html.Div(id="comparison-top", className="top"),
        html.Div([html.Div(id="comparison-tools"), menu], className="toolbar"),
    ]
    return html.Section(parts, id="comparison", className="comparison", **attributes(aria_label="Comparison"))


def _slider(name: str, label: str, **scale: float) -> Component:
    slider = dbc.Input(id=f"{name}-option", name=name, type="range", class_name="form-range", plaintext=True, **scale)
    return html.Label([label, slider, html.B(id=f"{name}-shown")], className="slider")
