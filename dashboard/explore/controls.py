"""The map's menus."""

from dash.development.base_component import Component

from summlens.dashboard.view import View
from summlens.dashboard.widgets import menu
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.metrics.catalogue import GROUPS

FIELDS = ("x", "y", "colour", "zoom")
OUTPUTS = ("scatter-menus.children", "fit.hidden")


def render(view: View, queries: Queries) -> tuple[list[Component], bool]:
    selection, look, index = view.selection, view.look, queries.index
    offered = {*queries.computed(), selection.x, selection.y}
    axes = {group: [m.name for m in metrics if m.name in offered] for group, metrics in GROUPS.items()}
    axes["Your columns"] = [name for name in index.numbers if name.startswith(OWN)]
    colours = {
        "Scores": ["quadrant", "system"] if index.store.manifest.has_quadrants else ["system"],
        "Your columns": [name for name in index.categories if name.startswith(OWN)],
    }
    menus = [
        menu("x", "x", axes, selection.x),
        menu("y", "y", axes, selection.y),
        menu("colour", "colour", colours, look.colour),
    ]
    return menus, not look.zoom
