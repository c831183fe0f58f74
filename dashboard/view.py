"""Everything that the URL says, checked."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field, ValidationError

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json
from summlens.pipeline.basics.strict import Strict
from summlens.pipeline.curate.recipe import default_system
from summlens.pipeline.store.manifest import Manifest

SELECTION_FIELDS = tuple(Selection.model_fields)
CUT_FIELDS = (
    *(*SELECTION_FIELDS, "filtered", "drop_flags", "drop_leaks", "one_per_source"),
    *("share", "keep_by", "lowest", "balanced"),
)


class Look(Strict):
    """How the selection is shown."""

    section: str = "explore"
    open: tuple[int, str] | None = None  # a row and a system

    colour: str = "quadrant"
    tool: Literal["lasso", "select", "zoom"] = "lasso"
    zoom: tuple[float, float, float, float] | None = None  # left, right, bottom, top
    tab: Literal["examples", "facets"] = "examples"
    sort: str | None = None
    descending: bool = False
    page: int = Field(default=0, ge=0)

    first: str | None = None
    second: str | None = None
    metric: str | None = None
    slice: str | None = None

    filtered: Literal["keep", "drop"] = "keep"  # what becomes of the examples that pass the selection
    drop_flags: tuple[str, ...] = ()
    share: float = Field(default=100, ge=0, le=100)
    balanced: bool = False
    queue: bool = False


@dataclass(frozen=True)
class View:
    selection: Selection
    look: Look
    state: Json = field(default_factory=dict)

    def read[Fields: Strict](self, model: type[Fields]) -> Fields:
        """For a page that has fields of its own in the URL."""
        return _read(model, self.state)


def _read[Fields: Strict](model: type[Fields], state: Json) -> Fields:
    try:
        return model(**{name: value for name, value in state.items() if name in model.model_fields})
    except ValidationError as error:
        fault = error.errors()[0]
        raise SummLensError(f"The address has a bad value for {fault['loc'][0]}: {fault['msg']}.") from None


def _opening_map(queries: Queries) -> Json:
    """The axes and colours that say most of what the store has."""
    if queries.lacks_sources():
        wanted = ("rouge1", "embedding_f", "bertscore_f", "rougeL", "summary_words", *queries.computed())
        known = list(dict.fromkeys(name for name in wanted if name in queries.computed()))
        x, y = known[0], known[:2][-1]
        return {"x": x, "y": y, "colour": "system"}
    return {} if queries.has_quadrants() else {"x": "coverage", "y": "density", "colour": "system"}


def view_of(state: Json, queries: Queries) -> View:
    """With the map's defaults for this store."""
    return parse_view(_opening_map(queries) | state, queries.store.manifest)


def parse_view(state: Json, manifest: Manifest) -> View:
    selection, look = _read(Selection, state), _read(Look, state)
    if look.zoom and not (look.zoom[0] < look.zoom[1] and look.zoom[2] < look.zoom[3]):
        raise SummLensError("The address has a bad value for zoom: it encloses nothing.")
    for system in (*selection.systems, *filter(None, [look.first, look.second])):
        manifest.place_of(system)
    if look.section == "curate":
        selection = selection.model_copy(update={"systems": selection.systems[:1] or (default_system(manifest),)})
    return View(selection, look, state)
