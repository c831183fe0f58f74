"""Pages that need no server: the report, and one comparison. They carry the dashboard's own styles and scripts."""

import base64
import json
import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from summlens.dashboard.page import preset_setup, setup_of
from summlens.dashboard.palette import css_variables
from summlens.dashboard.routes import example_json
from summlens.dashboard.widgets import GRAPH_CONFIG, attributes, written_values
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.example import Part
from summlens.pipeline.basics.quadrants import LINE
from summlens.pipeline.metrics.catalogue import METRICS

_IMPORT = re.compile(r'\b(from |import )"\./')
_VOID = ("br", "wbr")
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)


def charted_page(queries: Queries, body: list[Component]) -> str:
    manifest = queries.store.manifest
    return _page(manifest.name, setup_of(manifest), body, f"<script>{get_plotlyjs()}</script>")


def comparison_page(queries: Queries, row: int, system: str) -> str:
    manifest = queries.store.manifest
    return _page(manifest.name, setup_of(manifest), [example_section(queries, row, system, alone=False)])


def text_page(
    source: str | None, references: list[str], row: dict[str, Any], preset: str, parts: Sequence[Part]
) -> str:
    """The comparison of a summary that is in no store."""
    summary: dict[str, Any] = row | {"key": 0, "values": {name: row[name] for name in METRICS}, "lines": [LINE]}
    summary["written"] = written_values(summary["values"], [LINE])
    example = {
        "id": "",
        "row": None,
        "document": source,
        "references": references,
        "summaries": [summary],
        "parts": parts,
    }
    known = preset_setup(preset) | {"systems": [row["system"]], "hasSupport": row["semantic"] is not None}
    if row["bertscore_f"] is not None:
        known["credit"] = "BERTScore"
    section = html.Section(className="comparison", **attributes(data_example=example, data_system=row["system"]))
    return _page("SummLens", known, [section])


def inline_frame(page: str, height: int) -> str:
    """It is saved with a notebook, and can reach nothing in it."""
    return frame(f'sandbox="allow-scripts" srcdoc="{escape(page)}"', height)


def frame(source: str, height: int) -> str:
    return f'<iframe title="SummLens" {source} style="width: 100%; height: {height:d}px; border: 0"></iframe>'


def example_section(queries: Queries, row: int, system: str, *, alone: bool) -> Component:
    example = example_json(queries, Selection(), row, system)
    example["summaries"] = [
        own | {"label": None} for own in example["summaries"] if own["system"] == system or not alone
    ]
    example["metadata"] = {}  # other columns and people's notes are not for a file that is passed on
    return html.Section(className="comparison", **attributes(data_example=example, data_system=system))


def _page(title: str, known: dict[str, Any], body: list[Component], libraries: str = "") -> str:
    assets = {
        file.name: file.read_text("utf-8")
        for file in files("summlens.assets").iterdir()
        if file.name.endswith((".css", ".js"))
    }
    styles = css_variables() + "".join(text for name, text in sorted(assets.items()) if name.endswith(".css"))
    modules = {  # a module in a data: address has no folder, so it imports the others by name
        name: "data:text/javascript;base64," + base64.b64encode(_IMPORT.sub(r'\1"', text).encode()).decode()
        for name, text in assets.items()
        if name.endswith(".js")
    }
    main = html.Main(body, id="standalone", **attributes(data_setup=known))
    return (
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><style>{styles}</style>'
        f'<script type="importmap">{json.dumps({"imports": modules})}</script>{libraries}</head>'
        f'<body>{_markup(main)}<script type="module">import "standalone.js";</script></body></html>'
    )


def _markup(node: Any) -> str:
    """Dash's HTML components and graphs as HTML, with every text escaped. What would change the view is plain text."""
    if isinstance(node, list | tuple):
        return "".join(map(_markup, node))
    if not isinstance(node, Component):
        return escape("" if node is None else str(node))
    properties = dict(node.to_plotly_json()["props"])
    if isinstance(node, dcc.Graph):
        figure = properties["figure"] | {"config": GRAPH_CONFIG | {"responsive": True}}
        return _markup(html.Div(**attributes(data_figure=json.dumps(figure, cls=PlotlyJSONEncoder))))
    children, tag = properties.pop("children", None), type(node).__name__.lower()
    if "data-do" in properties:
        tag = "span" if tag in ("button", "a") else tag
        properties = {name: properties[name] for name in ("className", "style") if name in properties}
        properties["data-still"] = ""
    if style := properties.get("style"):
        properties["style"] = ";".join(f"{name}:{value}" for name, value in style.items())
    given = {name: value for name, value in properties.items() if value is not None and value is not False}
    written = "".join(f' {name.removesuffix("Name")}="{escape(str(value))}"' for name, value in given.items())
    return f"<{tag}{written}>" if tag in _VOID else f"<{tag}{written}>{_markup(children)}</{tag}>"
