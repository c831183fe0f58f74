"""The map's menus."""

from dash.development.base_component import Component

from summlens.dashboard.view import View
from summlens.dashboard.widgets import button, meaning, menu, put
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries

FIELDS = ("x", "y", "colour", "zoom")
OUTPUTS = ("scatter-menus.children", "fit.hidden", "other-map.children")


def render(view: View, queries: Queries) -> tuple[list[Component], bool, Component | None]:
    selection, manifest = view.selection, queries.store.manifest
    offered = {*queries.computed(), selection.x, selection.y}
    axes = {group: [m.name for m in metrics if m.name in offered] for group, metrics in manifest.groups.items()}
    colours = {
        "Scores": ["quadrant", "system"] if queries.has_quadrants() else ["system"],
        "Your columns": [name for name in queries.index.categories if name.startswith(OWN)],
    }
    menus = [
        menu("x", "x", axes, selection.x, meaning(selection.x, manifest)),
        menu("y", "y", axes, selection.y, meaning(selection.y, manifest)),
        menu("colour", "colour", colours, view.look.colour),
    ]
    return menus, not view.look.zoom, _other_map(view, queries)


def _other_map(view: View, queries: Queries) -> Component | None:
    if not {"completeness", "semantic"} <= set(queries.computed()):
        return None
    if view.selection.x == "completeness":
        return button("Plot copying", put("x"), put("y"), kind="link")
    tip = "Support against how much of the source's main content is conveyed"
    return button("Plot completeness", put("x", value="completeness"), put("y"), kind="link", tip=tip)
