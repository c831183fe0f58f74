"""The Try a text page's skeleton."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.parts import Page
from summlens.dashboard.trial import backdrop
from summlens.dashboard.widgets import attributes, chart
from summlens.pipeline.generate.choices import BASELINES


def trial_page(models: list[str]) -> Page:
    def box(name: str, hint: str, rows: int, **more: Any) -> Component:
        return html.Textarea(
            id=f"trial-{name}",
            className="form-control",
            placeholder=hint,
            rows=rows,
            dir="auto",
            spellCheck="false",
            **more,
        )

    tip = "To offer a model too: summlens serve STORE --model t5-small"
    options = [html.Option(name) for name in dict.fromkeys([*models, *BASELINES])]
    writers = [
        html.Label("Summary", htmlFor="trial-summary"),
        html.Div(
            html.Select(
                options, id="trial-model", className="form-select", **attributes(aria_label="Writer", data_tip=tip)
            ),
            className="menu",
        ),
        html.Button("Write a summary", id="trial-write", className="btn chip"),
        html.Button("Write a headline", id="trial-headline", className="btn chip"),
    ]
    tidying = [
        html.Button(
            "Undo",
            id="trial-undo",
            className="btn chip",
            **attributes(data_tip="Take back the last typing, or what a button did"),
        ),
        html.Button("Redo", id="trial-redo", className="btn chip"),
        html.Button("Clear", id="trial-clear", className="btn chip"),
    ]
    correcting = [
        html.Button("Save correction", id="trial-save", className="btn btn-primary"),
        html.Button("Remove correction", id="trial-remove", className="btn chip"),
        html.Bdi(id="trial-saved"),
    ]
    reference = box("reference", "For ROUGE, and for the oracle.", 2, **attributes(aria_label="Reference"))
    return Page(
        "try",
        "Try a text",
        [
            html.Div([html.Label("Source", htmlFor="trial-source"), *tidying], className="line"),
            box("source", "Paste an article, a dialogue or a paper.", 5),
            html.Div(writers, className="line"),
            box("summary", "Type or paste a summary, or have one written.", 4),
            html.Div(correcting, id="trial-correcting", className="line", hidden=True),
            html.Details([html.Summary("Reference (optional)"), reference]),
            *(html.P(id=f"trial-{name}", role="status") for name in ("writing", "scoring")),
            chart("trial-map", over=[html.Div(id="trial-marks", className="overlay")]),
        ],
        views=[backdrop],
    )
