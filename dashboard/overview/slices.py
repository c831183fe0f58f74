"""Where the trouble is: the slices whose flagged share stands out, and the topics."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard import figures
from summlens.dashboard.figures import Figure
from summlens.dashboard.overview.sentences import percent
from summlens.dashboard.palette import NEUTRAL, QUADRANT_STYLES
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import attributes, button, downloads, put, title
from summlens.pipeline.analysis.contrasts import Contrast
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.topics import WORDS_NEEDED
from summlens.pipeline.analysis.trouble import FALSE_ALARMS, LEAST_SOURCES, Slice, find_trouble
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.flags import FLAGS

FIELDS = SELECTION_FIELDS
OUTPUTS = ("trouble.children",)

_SHOWN, _MOST = 6, 40
_NAMING_WORDS = 3

Slices = list[tuple[Slice, Contrast]]


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    trouble = find_trouble(queries, view.selection)
    if not trouble.summaries:
        return ([html.P("No summary here has a score against its source.", className="hint")],)
    outcome = "are flagged" if queries.has_quadrants() else "have a novel name or number"
    if not trouble.tested:
        few = f"There is too little to compare: a slice and the rest each need {LEAST_SOURCES} different sources."
        return ([html.P(few, className="hint")],)

    tested, found = counted(trouble.tested, "slice"), trouble.found[:_MOST]
    usual = f"Overall, {percent(trouble.share)} of the summaries {outcome}."
    how_many = f"{len(trouble.found):,} of {tested}" if found else f"none of {tested}"
    guard = (
        "Slices are values of your columns, bands of length, problems of the data and topics. Each is tested against "
        f"the rest, with the summaries of one source as a cluster. If none differs, the chance that any is listed is "
        f"about {FALSE_ALARMS:.0%}. Filters on the tested score are ignored."
    )
    chance = html.Span("higher than chance explains", className="explained", tabIndex=0, **attributes(data_tip=guard))
    parts: list[Component] = [html.P([f"{usual} In {how_many}, that share is ", chance, "."])]
    if found:
        paper = downloads("where-the-trouble-is", _figure(found, trouble.share, outcome))
        parts.append(html.Div([_table(found[:_SHOWN], trouble.share), paper], className="standing-out"))
    if more := found[_SHOWN:]:
        parts.append(html.Details([html.Summary(f"The next {len(more)}"), _table(more, trouble.share)]))
    if trouble.topics:
        heading = f"Every topic found in the sources ({len(trouble.topics)})"
        parts.append(html.Details([html.Summary(heading), _table(trouble.topics, trouble.share)], className="topics"))
    return (parts,)


def _named(own: Slice) -> tuple[str, str, str | None]:
    """Its kind, its value, and what explains it."""
    if own.kind == "topic":
        rule = f"Sources whose opening has at least {WORDS_NEEDED} of these words: {', '.join(own.value)}."
        return "topic", ", ".join(own.value[:_NAMING_WORDS]), rule
    if own.kind == "flags":
        return "data", own.value[0].replace("_", " "), FLAGS.get(own.value[0])
    column = title(own.column or "")
    if own.kind == "facets":
        return column, own.value[0] or "(none)", None
    low, high = own.value
    return (
        column.replace("_words", " length"),
        counted(low, "word") if low == high else f"{low:,} to {high:,} words",
        None,
    )


def _table(slices: Slices, usual: float) -> Component:
    head = [html.Th("Slice"), html.Th("Summaries"), html.Th("Share, with its 95% interval", colSpan=2), html.Th("Rest")]
    return html.Table(
        [html.Thead(html.Tr(head)), html.Tbody([_row(*pair, usual) for pair in slices])], className="slices"
    )


def _row(own: Slice, contrast: Contrast, usual: float) -> Component:
    kind, value, tip = _named(own)
    change = put(own.kind, *filter(None, [own.column]), value=own.value)
    ends = f"{contrast.low * 100:.0f}–{contrast.high:.0%}"
    marks: dict[str, Any] = {"usual": usual, "low": contrast.low, "high": contrast.high, "share": contrast.share}
    plot = html.Div(html.I(), className="range", style={f"--{name}": f"{at:.1%}" for name, at in marks.items()})
    cells = [
        html.Td([html.Bdi(kind, className="slice-kind"), " ", button(html.Bdi(value), change, kind="worded", tip=tip)]),
        html.Td(f"{contrast.size:,}"),
        html.Td(plot),
        html.Td([html.B(percent(contrast.share)), " ", html.Small(ends)]),
        html.Td(percent(contrast.rest)),
    ]
    return html.Tr(cells)


def _figure(slices: Slices, usual: float, outcome: str) -> Figure:
    colour, places = QUADRANT_STYLES["hallucination"].colour, list(range(len(slices)))
    names = [figures.plain("{}: {}".format(*_named(own)) + f" (n = {found.size:,})") for own, found in slices]
    errors = {
        "array": [found.high - found.share for _, found in slices],
        "arrayminus": [found.share - found.low for _, found in slices],
        "color": colour,
    }
    points = {"x": [found.share for _, found in slices], "y": places, "mode": "markers", "error_x": errors}
    overall = {"type": "line", "x0": usual, "x1": usual, "yref": "paper", "y0": 0, "y1": 1}
    layout = figures.layout(
        figures.axis(f"share that {outcome} (95% interval)", 0, 1) | {"tickformat": ".0%"},
        figures.axis("", len(slices) - 0.5, -0.5, grid=False) | {"tickvals": places, "ticktext": names},
        shapes=[overall | {"line": {"color": NEUTRAL.colour, "dash": "dot", "width": 1}}],
        meta={"paper": {"layout": {"height": 80 + 28 * len(slices)}}},
    )
    return {"data": [points | {"marker": {"color": colour, "size": 8}}], "layout": layout}
