"""What a page tells the app of itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from dash.development.base_component import Component

from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries


@dataclass(frozen=True)
class Binding:
    """Keeps a property of a control in a page's layout equal to a field of the URL, in both directions."""

    control: str  # "id.property"
    path: tuple[str, ...]  # the field, and the key within it if it is a mapping
    default: Any = None  # what the control holds while the URL does not have the field
    replace: bool = False  # for a slider, whose every move would otherwise be a step for Back


@dataclass(frozen=True)
class Page:
    """A view is a module with the FIELDS of the URL that it reads, the OUTPUTS ("id.property") that it fills, and
    `render(view, queries)`. It is drawn only while its page is open. It may add callbacks in `register(app, queries)`.
    """

    name: str  # the URL's `section`, and the id of the page's element
    title: str
    layout: Sequence[Component]
    views: Sequence[ModuleType]
    bindings: Sequence[Binding] = ()
    columns: int = 5  # of Bootstrap's twelve. The comparison takes the rest, if there is any.
    order: Callable[[View, Queries], Any] | None = None  # the keys that the arrows step through
