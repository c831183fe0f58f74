"""The random queue on Systems, and how well the judge agrees with its labels."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.curate.checking import queue_controls
from summlens.dashboard.curate.dealing import queue_keys
from summlens.dashboard.view import View
from summlens.dashboard.widgets import attributes
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.rates import agreement
from summlens.pipeline.curate.audit import NOT_BEGUN, progress

FIELDS = ("systems", "queue")
OUTPUTS = ("sample.children",)

_HOW = (
    "Read the summary against its source, then press F if it is faithful or U if it is not. "
    "Names, scores and results are hidden until you stop."
)


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    found = progress(queries, queue_keys(view, queries)) if queries.store.labels.current() else NOT_BEGUN
    parts = [queue_controls(view, found)]
    if view.look.queue:
        parts.append(html.P(_HOW, **attributes(data_blind=True)))
    elif agreed := agreement(queries, view.selection.systems):
        parts.append(html.P(agreed.sentence))
    return (parts,)
