"""What the Plotly charts share. Figures are plain dictionaries: Plotly's classes check every point."""

import html
from typing import Any

import numpy as np

from summlens.dashboard.palette import NEUTRAL, translucent
from summlens.pipeline.analysis.queries import Bins, Counts

Figure = dict[str, Any]

LEGEND_ABOVE: Figure = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    "margin": {"l": 48, "r": 14, "t": 28, "b": 38},
}


def plain(text: str) -> str:
    """Plotly reads its labels as a kind of HTML."""
    return html.escape(text, quote=False)


def axis(name: str, low: float | None = None, high: float | None = None, *, grid: bool = True) -> Figure:
    return {
        "title": {"text": plain(name), "standoff": 4},
        "range": None if low is None else [low, high],
        "showgrid": grid,
        "gridcolor": translucent(NEUTRAL.colour, 0.18),
        "zeroline": False,
        "nticks": 7,
        "automargin": False,
    }


def layout(x: Figure, y: Figure, **more: Any) -> Figure:
    return {
        "xaxis": x,
        "yaxis": y,
        "margin": {"l": 48, "r": 14, "t": 10, "b": 38},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11},
        "showlegend": False,
        **more,
    }


def density(counts: Counts, x: Bins, y: Bins, colour: str = NEUTRAL.colour) -> Figure:
    """On a log scale: rows pile up at 0 and 1, and would leave the rest blank."""
    return {
        "type": "heatmap",
        "x": x.edges.tolist(),
        "y": y.edges.tolist(),
        "z": np.log1p(counts.T).round(2).tolist(),
        "zmin": 0,
        "zmax": float(np.log1p(counts.max(initial=1))),
        "colorscale": [[0, translucent(colour, 0)], [1, translucent(colour, 0.85)]],
        "showscale": False,
        "hoverinfo": "skip",
    }
