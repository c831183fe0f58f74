"""The scatter's menus and tools, and the tabs below it."""

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.view import View
from summlens.dashboard.widgets import attributes, button, menu, put
from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.metrics.catalogue import GROUPS

FIELDS = ("x", "y", "colour", "tool", "zoom", "tab")
OUTPUTS = ("scatter-controls.children", "tabs.children")

_TOOLS = {"lasso": "Lasso", "select": "Box", "zoom": "Zoom"}
_TABS = {"examples": "Examples", "abstractiveness": "Abstractiveness", "facets": "Facets and flags"}


def render(view: View, queries: Queries) -> tuple[list[Component], list[Component]]:
    selection, look, index = view.selection, view.look, queries.index
    offered = {*queries.computed(), selection.x, selection.y}
    axes = {group: [m.name for m in metrics if m.name in offered] for group, metrics in GROUPS.items()}
    axes["Your columns"] = [name for name in index.numbers if name.startswith(OWN)]
    colours = {
        "Scores": ["quadrant", "system"] if index.store.manifest.has_quadrants else ["system"],
        "Your columns": [name for name in index.categories if name.startswith(OWN)],
    }
    tools = [button(name, put("tool", value=tool), kind="", pressed=look.tool == tool) for tool, name in _TOOLS.items()]
    if look.zoom:
        tools.append(button("Fit", put("zoom"), kind="", tip="Zoom out to every row"))
    controls = [
        menu("x", "x", axes, selection.x),
        menu("y", "y", axes, selection.y),
        menu("colour", "colour", colours, look.colour),
        html.Div(tools, className="segments", role="group", **attributes(aria_label="What dragging does")),
    ]
    tabs = [
        button(name, put("tab", value=tab), kind="panel-tab", pressed=look.tab == tab) for tab, name in _TABS.items()
    ]
    return controls, tabs
