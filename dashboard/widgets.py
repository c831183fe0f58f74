"""Controls. Each carries the change that it makes to the view, which `state.js` applies."""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html, set_props
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import Style
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.metrics.catalogue import METRICS
from summlens.pipeline.store.manifest import Manifest

Change = tuple[str, list[str], object]

# Plotly would otherwise offer to send the chart to its cloud.
GRAPH_CONFIG: Any = {
    "displayModeBar": False,
    "showSendToCloud": False,
    "displaylogo": False,
    "showTips": False,
    "doubleClick": False,
}
_PREVIEW = 160
_BUTTONS = {"chip": "btn chip", "icon": "btn icon", "link": "btn btn-link", "": "btn"}  # Bootstrap's classes, by kind


def put(*path: str, value: object = None) -> Change:
    """None takes the field out."""
    return "put", list(path), value


def toggle(*path: str, value: object) -> Change:
    return "toggle", list(path), value


def send(*changes: Change, replace: bool = False) -> None:
    """Changes the view from within any Dash callback. With `replace`, it is no step for Back."""
    set_props("changes", {"data": {"changes": changes, "replace": replace, "once": uuid.uuid4().hex}})


def attributes(**named: object) -> dict[str, Any]:
    """`data_tip=...` becomes `data-tip`. What is not text goes as JSON, and None is left out."""
    given = {name.replace("_", "-"): value for name, value in named.items() if value is not None}
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


def button(
    children: Any,
    *changes: Change,
    kind: str = "chip",
    pressed: bool | None = None,
    tip: str | None = None,
    label: str | None = None,
    disabled: bool = False,
) -> Component:
    extra = attributes(data_do=changes, data_tip=tip, aria_pressed=pressed, aria_label=label)
    return html.Button(children, className=_BUTTONS.get(kind, kind), disabled=disabled, **extra)


def menu(name: str, field: str, groups: Mapping[str, Sequence[str]], chosen: str, tip: str | None = None) -> Component:
    options = [
        html.Optgroup([html.Option(title(c), value=c, selected=c == chosen) for c in columns], label=group)
        for group, columns in groups.items()
        if columns
    ]
    extra = attributes(data_field=field, data_tip=tip or meaning(chosen))
    select = html.Select(options, id=f"{field}-menu", className="form-select", **extra)
    return html.Label([name, select], className="menu")


def radios(name: str, options: Mapping[str, str]) -> Component:
    """Buttons side by side, of which one is pressed."""
    buttons: Component = dbc.RadioItems(
        [{"value": value, "label": label} for value, label in options.items()],
        id=name,
        class_name="btn-group segments",
        input_class_name="btn-check",
        label_class_name="btn",
    )
    return buttons


def chart(
    name: str, figure: Figure | None = None, *, over: Sequence[Component] = (), clickable: bool = False
) -> Component:
    """A Plotly chart with its downloads. If it is `clickable`, a point's `customdata` is the JSON of some changes."""
    hidden = {"visible": False}
    shown: Any = figure or {"data": [], "layout": figures.layout(hidden, hidden)}
    own = {"clickable": name} if clickable else name
    graph = dcc.Graph(own, figure=shown, config=GRAPH_CONFIG, responsive=True, clear_on_unhover=True)
    return html.Div([graph, *over, downloads(name)], className="chart")


def downloads(name: str, figure: Figure | None = None) -> Component:
    """Of the Plotly chart beside it, or of `figure` for a chart that is drawn otherwise."""
    buttons = [
        html.Button(
            kind.upper(), className="btn", **attributes(data_save=kind, aria_label=f"Download as {kind.upper()}")
        )
        for kind in ("svg", "png")
    ]
    label = attributes(aria_label=f"Chart: {name}", data_name=name, data_paper=figure)
    return html.Div(buttons, className="btn-group downloads", role="group", **label)


def glyph(style: Style) -> Component:
    return html.I(className=f"glyph {style.symbol}", style={"background": style.colour})


def counted(text: str, count: int) -> list[Any]:
    return [html.Bdi(text), html.Span(f"{count:,}", className="count")]


def title(column: str) -> str:
    return column.removeprefix(OWN)


def meaning(column: str, manifest: Manifest | None = None) -> str | None:
    """Without a store, only the built-in metrics are known."""
    metric = (manifest.metrics if manifest else METRICS).get(column)
    return metric.meaning.replace("`", "") if metric else None


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.2f}"


def score(value: float | None, *lines: float) -> str:
    """One summary's, which is never rounded up to a line that it lies under."""
    if value is not None and any(value < line <= round(value, 2) for line in lines):
        return number(round(value, 2) - 0.01)
    return number(value)


def written(column: str, value: float | None, *lines: float) -> str:
    """A summary's value. A whole number of the user's may be a year or a code, so its digits are not grouped."""
    if value is None or not float(value).is_integer():
        return score(value, *lines)
    if column.startswith(OWN):
        return f"{value:.0f}"
    return number(int(value) if column in METRICS and METRICS[column].is_count else value)


def written_values(values: Mapping[str, float | None], lines: Sequence[float]) -> dict[str, str]:
    """For the scripts, which format no summary's value themselves."""
    return {column: written(column, value, *lines) for column, value in values.items() if value is not None}


def opening_row(row: dict[str, Any], *, with_system: bool = False) -> Component:
    """A table's row that opens its summary. One component a cell: their number is what a redraw costs."""
    cells = [
        html.Td(row["id"], className=f"marked {row['quadrant'] or ''}", title=f"{row['id']} {row['quadrant'] or ''}"),
        *([html.Td(row["system"], title=row["system"])] if with_system else []),
        html.Td((row["summary"] or "").strip()[:_PREVIEW] or "(no summary)", dir="auto"),
        *(html.Td(written(*own, *row["lines"]), className="number") for own in row["values"].items()),
    ]
    opens = [put("open", value=(row["row"], row["system"]))]
    return html.Tr(cells, tabIndex=0, **attributes(data_do=opens, data_key=row["key"]))


def note(text: str, *more: Component) -> Component:
    return html.Div([html.P(text), *more], className="empty")
