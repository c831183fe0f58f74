"""The map: a stable sample of points, over the density of all rows where they are too many to draw."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from numpy.typing import NDArray

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import NEUTRAL, QUADRANT_STYLES, Style, group_styles, translucent
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import glyph, title
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Bins, Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.quadrants import NAMES

FIELDS = (*SELECTION_FIELDS, "colour", "zoom", "tool")
OUTPUTS = ("quadrant-scatter.figure", "scatter-caption.children")

MAX_POINTS = 6000
_DENSITY_BINS = 60
_LAYERS = (0.6, 0.85, 0.95)  # the shares of the points at which a new layer starts
_NO_SOURCES = "No example has a source, so copying and support cannot be measured. The map shows what can."
_EVEN_AREA = {"triangle-up": 1.3, "triangle-down": 1.3, "diamond": 0.9}  # so that no group looks the larger


def render(view: View, queries: Queries, headroom: float = 0.11, *, is_live: bool = True) -> tuple[Figure, list[Any]]:
    """`headroom` is for the quadrants' names. A map that is not live answers to no gesture, and invites none."""
    selection, look = view.selection, view.look
    x, y = selection.x, selection.y
    has_lines = queries.has_quadrants() and list(selection.quadrant_lines) == [x, y]
    frame = look.zoom or (*_padded(queries, x, 0.03), *_padded(queries, y, headroom if has_lines else 0.03))
    visible = selection.within(x, *frame[:2]).within(y, *frame[2:])
    total = queries.count(visible)

    traces = []
    if total > MAX_POINTS:
        bins = _bins(queries, x, *frame[:2]), _bins(queries, y, *frame[2:])
        traces.append(figures.density(queries.histogram(visible, *bins), *bins))
    if selection.polygon or selection.quadrants:  # what this chart itself filters out stays on it, in grey
        keys, xs, ys, _ = queries.sample(visible.without("polygon", "quadrants"), MAX_POINTS // 4, "system", selection)
        traces.append(_points(keys, xs, ys, [NEUTRAL.colour], NEUTRAL.symbol, 4, 0.3))
    keys, xs, ys, groups = queries.sample(visible, MAX_POINTS, look.colour)
    styles = _styles(queries, selection, look.colour) | {"": NEUTRAL}
    names = np.array([group or "" for group in groups], str)
    legend = {name: style for name, style in styles.items() if name in names}
    size, opacity = (8, 0.8) if total <= 600 else (5.5, 0.65) if total <= 2500 else (4, 0.55)
    colours = np.array([styles[name].colour for name in names])
    symbols = np.array([styles[name].symbol for name in names])
    for symbol, own in _layers(symbols, is_mixed=not (look.colour == "quadrant" and has_lines)):
        traces.append(_points(keys[own], xs[own], ys[own], colours[own].tolist(), symbol, size, opacity))

    if view.state.get("webgl") is False:  # as on many remote desktops
        traces = [trace | {"type": "scatter"} if trace["type"] == "scattergl" else trace for trace in traces]

    shapes, annotations = _quadrants(selection, frame, queries) if has_lines else ([], [])
    if (polygon := selection.polygon) and (polygon.x, polygon.y) == (x, y):
        path = "M" + "L".join(f"{px},{py}" for px, py in polygon.points) + "Z"
        shapes.append({"type": "path", "path": path, "line": {"color": NEUTRAL.colour, "width": 1.5, "dash": "dot"}})
    layout = figures.layout(
        _axis(x, *frame[:2], grid=not has_lines),
        _axis(y, *frame[2:], grid=not has_lines),
        shapes=shapes,
        annotations=annotations,
        dragmode=is_live and look.tool,
        hovermode=is_live and "closest",
        meta={"x": x, "y": y, "frame": frame, "lines": selection.quadrant_lines if has_lines else None},
    )
    unplaced = 0 if look.zoom else queries.count(selection) - total
    if look.colour == "quadrant" and has_lines:  # the map names them
        legend = {}
    layout["meta"]["paper"] = _on_paper(legend)
    lack = [html.Span(_NO_SOURCES, className="note")] if queries.lacks_sources() else []
    return {"data": traces, "layout": layout}, [*lack, *_caption(total, unplaced, legend, is_live)]


still = partial(render, is_live=False)


def _padded(queries: Queries, column: str, share: float) -> tuple[float, float]:
    low, high, _ = queries.extent(column)
    return low - share * (high - low), high + share * (high - low)


def _bins(queries: Queries, column: str, low: float, high: float) -> Bins:
    extent = queries.extent(column)
    low, high = max(low, extent.low), min(high, extent.high)
    return Bins(column, low, max(high, low + 1e-9), _DENSITY_BINS)


def _axis(column: str, low: float, high: float, *, grid: bool) -> Figure:
    hints = {"lexical": "wording copied from the source", "semantic": "supported by the source"}
    axis = figures.axis(f"{column}: {hints[column]} →" if column in hints else title(column), low, high, grid=grid)
    return axis | {"tickformat": ".9~g"} if column.startswith(OWN) else axis  # the user's may be years


def _styles(queries: Queries, selection: Selection, colour: str) -> dict[str, Style]:
    if colour == "quadrant":
        return QUADRANT_STYLES
    if colour == "system":
        return group_styles(queries.store.manifest.systems, selection.systems)
    return group_styles(filter(None, queries.tally(EVERYTHING, colour)), selection.facets.get(colour, ()))


def _layers(symbols: NDArray[np.str_], *, is_mixed: bool) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """The points of each trace, from the bottom up. WebGL draws one shape after another, so where groups are mixed,
    they take turns in ever thinner layers, and none hides the others. The points come in a random order."""
    shapes = deque(dict.fromkeys(symbols.tolist()))
    ends = [round(share * len(symbols)) for share in _LAYERS] if is_mixed and len(shapes) > 1 else []
    for layer in np.split(np.arange(len(symbols)), ends):
        for symbol in shapes:
            if len(own := layer[symbols[layer] == symbol]):
                yield symbol, own
        shapes.rotate()


def _points(keys: Any, xs: Any, ys: Any, colours: list[str], symbol: str, size: float, opacity: float) -> Figure:
    return {
        "type": "scattergl",
        "mode": "markers",
        "x": xs.astype(np.float32),
        "y": ys.astype(np.float32),
        "customdata": keys,
        "marker": {
            "color": colours[0] if len(set(colours)) == 1 else colours,
            "symbol": symbol,
            "size": size * _EVEN_AREA.get(symbol, 1),
            "opacity": opacity,
        },
        "showlegend": False,
        "hoverinfo": "none",  # events still fire, and the page shows the text itself, as text
    }


def _on_paper(legend: dict[str, Style]) -> Figure:
    """A download carries the legend that the page has beside the chart."""
    blank = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "showlegend": True}
    entries = [
        blank | {"name": figures.plain(name or "(none)"), "marker": {"color": colour, "symbol": symbol, "size": 8}}
        for name, (colour, symbol) in legend.items()
    ]
    below = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom", "maxheight": 0.6}
    height = 520 + (40 + 20 * -(-len(entries) // 2) if len(entries) > 4 else 0)
    return {"data": entries, "layout": {"showlegend": bool(entries), "legend": below, "height": height}}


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
        words = [f"<b>{name.capitalize()}</b>", f"{count:,}{share}"]
        text = "  ".join(reversed(words) if high_x else words)  # the name keeps to the corner
        labels.append({"text": text, **paper, **corner, "showarrow": False, "borderpad": 4, "font": {"size": 12}})
    line = {"type": "line", **paper, "line": {"color": translucent(NEUTRAL.colour, 0.7), "width": 1}, "layer": "below"}
    shapes += [line | {"x0": across, "x1": across, "y0": 0, "y1": 1}, line | {"x0": 0, "x1": 1, "y0": up, "y1": up}]
    return shapes, labels


def _caption(total: int, unplaced: int, legend: dict[str, Style], is_live: bool) -> list[Any]:
    named = [html.Span([glyph(style), html.Bdi(name or "(none)")]) for name, style in legend.items()]
    entries: list[Component] = [html.Div(named, className="key", tabIndex=0)] if named else []
    if total > MAX_POINTS:
        more = " Zoom in for more." if is_live else ""
        entries.append(html.Span(f"{MAX_POINTS:,} points drawn, over the density of all {total:,}.{more}"))
    if unplaced:
        entries.append(html.Span(f"Not drawn: {unplaced:,} with no score on these axes."))
    if not (entries or total):
        return [html.Span("No summary to draw here.")]
    return entries or ([html.Span("Click a point to read it. Drag to select.")] if is_live else [])
