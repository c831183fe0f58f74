"""The intervals of all systems, and their support against their copying."""

from collections.abc import Sequence

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.palette import GROUP_STYLES, NEUTRAL, group_styles, translucent
from summlens.pipeline.analysis.answer import Ranking, mean_and_ends
from summlens.pipeline.analysis.compared import RATE
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.systems import support_by_copying
from summlens.pipeline.basics.shapes import Json

_MIN_IN_BAND = 5
COPYING_HINT = (
    f"Bands of copying with {_MIN_IN_BAND} summaries or more. A system that only copies more follows the others' line."
)
_LONGEST_LABEL = 35
_MOST_LINES = 8  # of more systems, only the pair is coloured
_FIXED = {"fixedrange": True}


def _label(name: str) -> str:
    """Without its middle: names differ at the end, in a size or a date. Hovering gives the whole."""
    return figures.plain(name if len(name) <= _LONGEST_LABEL else f"{name[:12]}…{name[13 - _LONGEST_LABEL :]}")


def _errors(estimates: Sequence[Json], colour: str, thickness: float) -> Figure:
    above = [0 if own["high"] is None else own["high"] - own["mean"] for own in estimates]
    below = [0 if own["low"] is None else own["mean"] - own["low"] for own in estimates]
    return {"array": above, "arrayminus": below, "thickness": thickness, "width": 0, "color": colour}


def intervals_height(ranked: Ranking) -> int:
    count = len(ranked.estimates)
    return 70 + count * (24 if count <= 12 else 16)


def intervals_figure(ranked: Ranking, pair: Sequence[str]) -> Figure:
    """The best at the top."""
    names, metric = list(ranked.estimates), ranked.metric
    traces = []
    for place, (name, own) in enumerate(ranked.estimates.items()):
        style, (mean, ends) = GROUP_STYLES[0] if name in pair else NEUTRAL, mean_and_ends(own, metric)
        traces.append(
            {
                "x": [own["mean"]],
                "y": [place],
                "text": [f"{figures.plain(name)}<br>{mean} ({ends or 'one example'})"],
                "hoverinfo": "text",
                "mode": "markers",
                "marker": {"color": style.colour, "symbol": style.symbol, "size": 8},
                "error_x": _errors([own], style.colour, 2),
            }
        )
    sides = dict(zip(pair, "AB", strict=False))
    labels = [f"<b>{_label(name)} ({sides[name]})</b>" if name in sides else _label(name) for name in names]
    share = {"tickformat": ".0%", "rangemode": "tozero"} if metric == RATE else {}
    x = figures.axis("unfaithful" if metric == RATE else metric) | _FIXED | share | {"tickangle": 0, "nticks": 6}
    y = figures.axis("", len(names) - 0.4, -0.6) | _FIXED
    y |= {"tickvals": list(range(len(names))), "ticktext": labels, "automargin": True, "ticklabelstandoff": 6}
    paper = {"layout": {"height": intervals_height(ranked) + 4 * len(names)}}
    margin = {"l": 10, "r": 14, "t": 4, "b": 52}
    return {"data": traces, "layout": figures.layout(x, y, margin=margin, hovermode="y", meta={"paper": paper})}


def copying_figure(queries: Queries, selection: Selection, pair: Sequence[str]) -> Figure:
    bands = support_by_copying(queries, selection)
    on_the_map = group_styles(queries.store.manifest.systems, list(bands))
    are_few, traces = len(bands) <= _MOST_LINES, []
    styles = on_the_map if are_few else dict(zip(pair, GROUP_STYLES, strict=False))
    for system in sorted(bands, key=lambda name: name in styles):  # the grey ones lie underneath
        known = [(x, vars(band)) for x, band in bands[system] if band.n >= _MIN_IN_BAND]
        trace: Figure = {
            "name": _label(system),
            "x": [x for x, _ in known],
            "y": [band["mean"] for _, band in known],
            "text": [f"{figures.plain(system)}<br>{band['mean']:.2f} (n = {band['n']:,})" for _, band in known],
            "hoverinfo": "text",
            "mode": "lines+markers",
            "showlegend": system in styles,
        }
        if style := styles.get(system):
            trace["marker"] = {"color": style.colour, "symbol": style.symbol, "size": 8}
            trace["error_y"] = _errors([band for _, band in known], style.colour, 1)
        else:
            trace |= {"marker": {"color": translucent(NEUTRAL.colour, 0.4), "size": 4}, "line": {"width": 1}}
        traces.append(trace)
    x = figures.axis("mean lexical, in five bands", -0.03, 1.03) | _FIXED
    y = figures.axis("mean semantic", 0, 1.05) | _FIXED
    return {"data": traces, "layout": figures.layout(x, y, **figures.LEGEND_ABOVE, hovermode="closest")}
