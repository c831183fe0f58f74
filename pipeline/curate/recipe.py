"""All that decides which examples are kept and how they are mended, as a small JSON file."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.basics.strict import Strict
from summlens.pipeline.store.manifest import Manifest

FROM_LABELS = ("overrides", "corrections", "rejected")
MENDING = ("corrections", "trim", "replace_from")


class Recipe(Strict):
    """An example is judged by one system's summary of it, in the order of these fields."""

    format: Literal[1]
    system: str
    only: Selection = EVERYTHING
    drop: tuple[Selection, ...] = ()
    drop_leaks: dict[str, tuple[str, ...]] = {}  # by facet, the values that are its training side
    one_per_source: bool = False
    share: float = Field(default=1, ge=0, le=1)  # of what is left: the best
    by: str = "semantic"
    lowest: bool = False  # the best are those with the lowest values
    balanced: bool = False
    overrides: dict[str, bool] = {}  # keep or drop, from labels, by anchor
    corrections: dict[str, str] = {}  # from labels, by anchor
    trim: bool = False
    replace_from: tuple[str, ...] = ()  # systems; the first that serves is taken
    rejected: dict[str, tuple[str, ...]] = {}  # by system, the anchors of summaries that labels bar as replacements
    made_on: str = ""  # the rows and the signature of the store that it was made on

    @property
    def systems_read(self) -> list[str]:
        transitions = [selection.transition for selection in (self.only, *self.drop) if selection.transition]
        compared = [system for transition in transitions for system in transition.systems]
        return [self.system, *compared, *self.replace_from]

    def without(self, *fields: str) -> Recipe:
        return self.model_copy(update={field: Recipe.model_fields[field].default for field in fields})

    def to_json(self) -> str:
        return self.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def load_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SummLensError(f"The recipe {path} cannot be read: {error.strerror}.") from error
    except (ValidationError, UnicodeDecodeError) as error:
        faults = error.errors() if isinstance(error, ValidationError) else []
        why = "".join(f" ({'.'.join(map(str, fault['loc'])) or 'the file'}: {fault['msg']})" for fault in faults[:1])
        raise SummLensError(f"{path} is not a recipe{why}.") from None


def default_system(manifest: Manifest) -> str:
    return REFERENCE if REFERENCE in manifest.systems else manifest.systems[0]


def origin(manifest: Manifest) -> str:
    return f"input:{manifest.input}|{manifest.signature_line}"
