"""Controls. Each carries the change that it makes to the view, which `state.js` applies."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.systems import Estimate
from summlens.pipeline.metrics.catalogue import METRICS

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


def put(*path: str, value: object = None) -> Change:
    """None takes the field out."""
    return "put", list(path), value


def toggle(*path: str, value: object) -> Change:
    return "toggle", list(path), value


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
    return html.Button(children, className=kind, disabled=disabled, **extra)


def menu(name: str, field: str, groups: Mapping[str, Sequence[str]], chosen: str) -> Component:
    options = [
        html.Optgroup([html.Option(title(c), value=c, selected=c == chosen) for c in columns], label=group)
        for group, columns in groups.items()
        if columns
    ]
    select = html.Select(options, id=f"{field}-menu", **attributes(data_field=field, data_tip=meaning(chosen)))
    return html.Label([name, select], className="menu")


def counted(text: str, count: int) -> list[Any]:
    return [html.Bdi(text), html.Span(f"{count:,}", className="count")]


def title(column: str) -> str:
    return column.removeprefix(OWN)


def meaning(column: str) -> str | None:
    if column.startswith(OWN):
        return "A column of the input."
    return METRICS[column].meaning.replace("`", "") if column in METRICS else None


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.2f}"


def score(value: float | None, *lines: float) -> str:
    """One summary's, which is never rounded up to a line that it lies under."""
    if value is not None and any(value < line <= round(value, 2) for line in lines):
        return number(round(value, 2) - 0.01)
    return number(value)


def interval(estimate: Estimate | None, *, signed: bool = False) -> list[Any]:
    if estimate is None:
        return ["–"]
    size = max(abs(value or 0) for value in (estimate.mean, estimate.low, estimate.high))
    form = "+" * signed + (".3f" if size <= 1 else ",.1f")
    ends = (
        []
        if estimate.low == estimate.high
        else [html.Small(f"{estimate.low:{form}} to {estimate.high:{form}}".replace("0.", ".", 2 * (size < 1)))]
    )
    return [f"{estimate.mean:{form}}", *ends]


def opening_row(row: dict[str, Any], *, with_system: bool = False) -> Component:
    """A table's row that opens its summary. One component a cell: their number is what a redraw costs."""
    cells = [
        html.Td(row["id"], className=f"marked {row['quadrant'] or ''}", title=f"{row['id']} {row['quadrant'] or ''}"),
        *[html.Td(row["system"])] * with_system,
        html.Td((row["summary"] or "").strip()[:_PREVIEW] or "(no summary)", dir="auto"),
        *(html.Td(score(value, *row["lines"]), className="number") for value in row["values"].values()),
    ]
    opens = [put("open", value=(row["row"], row["system"]))]
    return html.Tr(cells, tabIndex=0, **attributes(data_do=opens, data_key=row["key"]))


def note(text: str, *more: Component) -> Component:
    return html.Div([html.P(text), *more], className="empty")
