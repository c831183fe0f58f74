"""The dataset's map, on which the page marks its own text."""

from dataclasses import replace

from summlens.dashboard.explore import scatter
from summlens.dashboard.figures import Figure
from summlens.dashboard.view import SELECTION_FIELDS, Look, View
from summlens.pipeline.store.queries import Queries

FIELDS = (*SELECTION_FIELDS, "colour")
OUTPUTS = ("trial-map.figure",)


def render(view: View, queries: Queries) -> tuple[Figure]:
    figure = scatter.still(replace(view, look=Look(colour=view.look.colour)), queries)[0]
    for trace in figure["data"]:
        trace["opacity"] = 0.45
    return (figure,)
