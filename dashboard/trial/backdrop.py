"""The dataset's map, on which the page marks its own text."""

from dataclasses import replace

from summlens.dashboard import figures
from summlens.dashboard.explore import scatter
from summlens.dashboard.figures import Figure
from summlens.dashboard.view import SELECTION_FIELDS, Look, View
from summlens.dashboard.widgets import title
from summlens.pipeline.analysis.queries import Queries

FIELDS = (*SELECTION_FIELDS, "colour")
OUTPUTS = ("trial-map.figure",)


def render(view: View, queries: Queries) -> tuple[Figure]:
    figure = scatter.still(replace(view, look=Look(colour=view.look.colour)), queries, headroom=0.22)[0]
    figure["layout"]["yaxis"]["title"]["text"] = figures.plain(title(view.selection.y))  # there is room for no more
    return (figure,)
