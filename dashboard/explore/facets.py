"""The user's own columns, and the rows that were flagged."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.explore.histograms import histogram
from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import button, counted, title, toggle
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import VERDICTS, Selection
from summlens.pipeline.basics.flags import FLAGS

FIELDS = (*SELECTION_FIELDS, "tab")
OUTPUTS = ("facets.children",)

_MAX_VALUES = 30


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    if view.look.tab != "facets":
        return ([],)
    selection, index = view.selection, queries.index
    parts = [_facet(selection, queries, name) for name in index.categories if name.startswith(OWN)]
    own_numbers = [name for name in index.numbers if name.startswith(OWN) and name not in index.categories]
    parts += [histogram(selection, queries, name) for name in own_numbers]
    flags = [
        button(counted(flag, count), toggle("flags", value=flag), pressed=flag in selection.flags, tip=FLAGS.get(flag))
        for flag, count in queries.most_frequent(selection.without("flags"), "flags", len(FLAGS)).items()
    ]
    if queries.verdicts.any():
        parts.append(_group("Judge", [_verdict(selection, queries, verdict) for verdict in VERDICTS]))
    return ([*parts, _group("Flags", flags or ["No summary here is flagged."])],)


def _verdict(selection: Selection, queries: Queries, verdict: str) -> Component:
    count = queries.count(selection.model_copy(update={"verdicts": (verdict,)}))
    label = counted(verdict.replace("_", " "), count)
    return button(label, toggle("verdicts", value=verdict), pressed=verdict in selection.verdicts)


def _facet(selection: Selection, queries: Queries, name: str) -> Component:
    counts = list(queries.tally(selection.without_filter_on(name), name).items())
    chosen = selection.facets.get(name, ())
    chips: list[Component | str] = [
        button(counted(value or "(none)", count), toggle("facets", name, value=value), pressed=value in chosen)
        for value, count in counts[:_MAX_VALUES]
    ]
    rarer = [f"and {len(counts) - _MAX_VALUES:,} rarer values"] if len(counts) > _MAX_VALUES else []
    return _group(title(name), [*chips, *rarer])


def _group(name: str, chips: Sequence[Component | str]) -> Component:
    return html.Div([html.Div(name, className="name"), html.Div(chips, className="chips")], className="wide")
