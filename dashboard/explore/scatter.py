"""The map: a stable sample of points, over the density of all rows where they are too many to draw."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES, NEUTRAL, QUADRANT_STYLES, Style, translucent
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import title
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.quadrants import NAMES

FIELDS = (*SELECTION_FIELDS, "colour", "zoom", "tool")
OUTPUTS = ("quadrant-scatter.figure", "scatter-caption.children")

MAX_POINTS = 6000
_DENSITY_BINS = 60
_EVEN_AREA = {"triangle-up": 1.3, "triangle-down": 1.3, "diamond": 0.9}  # so that no group looks the larger


def render(view: View, queries: Queries, headroom: float = 0.11) -> tuple[Figure, list[Any]]:
    """`headroom` is for the quadrants' names."""
    selection, look = view.selection, view.look
    x, y = selection.x, selection.y
    has_lines = queries.store.manifest.has_quadrants and list(selection.quadrant_lines) == [x, y]
    frame = look.zoom or (*_padded(queries, x, 0.03), *_padded(queries, y, headroom if has_lines else 0.03))
    visible = selection.within(x, *frame[:2]).within(y, *frame[2:])
    total = queries.count(visible)

    traces = []
    if total > MAX_POINTS:
        bins = _bins(queries, x, *frame[:2]), _bins(queries, y, *frame[2:])
        traces.append(figures.density(queries.histogram(visible, *bins), *bins))
    if selection.polygon or selection.quadrants:  # what this chart itself filters out stays on it, in grey
        keys, xs, ys, _ = queries.sample(visible.without("polygon", "quadrants"), MAX_POINTS // 4, "system", selection)
        traces.append(_points("not selected", keys, xs, ys, NEUTRAL, 4, 0.3))
    keys, xs, ys, groups = queries.sample(visible, MAX_POINTS, look.colour)
    styles = _styles(queries, look.colour)
    shown = np.array([group if group in styles else "" for group in groups], str)
    size, opacity = (8, 0.8) if total <= 600 else (5.5, 0.65) if total <= 2500 else (4, 0.55)
    legend = {name: style for name, style in (styles | {"": NEUTRAL}).items() if (shown == name).any()}
    for name, style in legend.items():
        own = shown == name
        traces.append(_points(name, keys[own], xs[own], ys[own], style, size, opacity))

    shapes, annotations = _quadrants(selection, frame, queries) if has_lines else ([], [])
    if (polygon := selection.polygon) and (polygon.x, polygon.y) == (x, y):
        path = "M" + "L".join(f"{px},{py}" for px, py in polygon.points) + "Z"
        shapes.append({"type": "path", "path": path, "line": {"color": NEUTRAL.colour, "width": 1.5, "dash": "dot"}})
    layout = figures.layout(
        figures.axis(_axis_title(x), *frame[:2], grid=not has_lines),
        figures.axis(_axis_title(y), *frame[2:], grid=not has_lines),
        shapes=shapes,
        annotations=annotations,
        dragmode=look.tool,
        hovermode="closest",
        meta={"x": x, "y": y, "frame": frame, "lines": selection.quadrant_lines if has_lines else None},
    )
    unplaced = 0 if look.zoom else queries.count(selection) - total
    return {"data": traces, "layout": layout}, _caption(total, unplaced, {} if look.colour == "quadrant" else legend)


def still(view: View, queries: Queries, **options: float) -> tuple[Figure, list[Any]]:
    """The same, answering to no gesture."""
    figure, caption = render(view, queries, **options)
    figure["layout"] |= {"dragmode": False, "hovermode": False}
    return figure, caption


def _padded(queries: Queries, column: str, share: float) -> tuple[float, float]:
    low, high, _ = queries.extent(column)
    return low - share * (high - low), high + share * (high - low)


def _bins(queries: Queries, column: str, low: float, high: float) -> Bins:
    extent = queries.extent(column)
    low, high = max(low, extent.low), min(high, extent.high)
    return Bins(column, low, max(high, low + 1e-9), _DENSITY_BINS)


def _axis_title(column: str) -> str:
    hints = {"lexical": "wording copied from the source", "semantic": "supported by the source"}
    return f"{column}: {hints[column]} →" if column in hints else title(column)


def _styles(queries: Queries, colour: str) -> dict[str, Style]:
    """Given out over the whole store, so that a filter changes no colour."""
    if colour == "quadrant":
        return QUADRANT_STYLES
    values = queries.store.manifest.systems if colour == "system" else queries.tally(EVERYTHING, colour)
    return dict(zip(filter(None, values), GROUP_STYLES, strict=False))


def _points(name: str, keys: Any, xs: Any, ys: Any, style: Style, size: float, opacity: float) -> Figure:
    return {
        "type": "scattergl",
        "mode": "markers",
        "name": figures.plain(name),
        "x": xs.astype(np.float32),
        "y": ys.astype(np.float32),
        "customdata": keys,
        "marker": {
            "color": style.colour,
            "symbol": style.symbol,
            "size": size * _EVEN_AREA.get(style.symbol, 1),
            "opacity": opacity,
        },
        "hoverinfo": "none",  # events still fire, and the page shows the text itself, as text
    }


def _quadrants(selection: Selection, frame: tuple[float, ...], queries: Queries) -> tuple[list[Figure], list[Figure]]:
    left, right, bottom, top = frame
    x_line, y_line = selection.quadrant_lines.values()
    across = min(max((x_line - left) / (right - left), 0), 1)
    up = min(max((y_line - bottom) / (top - bottom), 0), 1)
    counts = queries.tally(selection.without("quadrants"), "quadrant")
    placed = sum(count for name, count in counts.items() if name)
    paper = {"xref": "paper", "yref": "paper"}
    shapes, labels = [], []
    for i, name in enumerate(NAMES):
        high_y, high_x = divmod(i, 2)
        if across == high_x or up == high_y:  # zoomed out of sight
            continue
        box = {"x0": across, "x1": high_x, "y0": up, "y1": high_y}
        fill = translucent(QUADRANT_STYLES[name].colour, 0.09)
        shapes.append({"type": "rect", **paper, **box, "fillcolor": fill, "line": {"width": 0}, "layer": "below"})
        count = counts.get(name, 0)
        share = f" · {count / placed:.0%}" if placed else ""
        corner = {"x": high_x, "y": high_y, "xanchor": ("left", "right")[high_x], "yanchor": ("bottom", "top")[high_y]}
        text = f"<b>{name.capitalize()}</b>  {count:,}{share}"
        labels.append({"text": text, **paper, **corner, "showarrow": False, "borderpad": 4, "font": {"size": 12}})
    line = {"type": "line", **paper, "line": {"color": translucent(NEUTRAL.colour, 0.7), "width": 1}, "layer": "below"}
    shapes += [line | {"x0": across, "x1": across, "y0": 0, "y1": 1}, line | {"x0": 0, "x1": 1, "y0": up, "y1": up}]
    return shapes, labels


def _caption(total: int, unplaced: int, legend: dict[str, Style]) -> list[Any]:
    entries: list[Component] = [
        html.Span([html.I(className=f"glyph {style.symbol}", style={"background": style.colour}), name or "other"])
        for name, style in legend.items()
    ]
    if total > MAX_POINTS:
        entries.append(html.Span(f"{MAX_POINTS:,} points drawn, over the density of all {total:,}. Zoom in for more."))
    if unplaced:
        entries.append(html.Span(f"{unplaced:,} with no score on these axes are not drawn."))
    return entries or [html.Span("Click a point to read it. Drag to select." if total else "No summary to draw here.")]
