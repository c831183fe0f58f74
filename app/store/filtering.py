"""Writing the examples to keep."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from summlens.api import File, Names, several
from summlens.pipeline.analysis.index import OWN, Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.unscored import LeftOut, left_out
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.cut import make_cut, with_labels
from summlens.pipeline.curate.export import example_outputs, write_outputs
from summlens.pipeline.curate.recipe import Recipe, default_system, load_recipe, origin
from summlens.pipeline.formats.writing.outputs import text_output
from summlens.store.opened import Opened

if TYPE_CHECKING:
    pass

Ranges = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class Filtered:
    kept: int
    dropped: int
    means: dict[str, dict[str, float | None]]  # before, kept and dropped
    remarks: list[str]
    left_out: LeftOut  # of the means before


class Filtering(Opened):
    def filter(
        self,
        kept: File,
        dropped: File | None = None,
        *,
        system: str | None = None,
        keep: float | str | None = None,
        balanced: bool = False,
        quadrant: Names = (),
        drop_quadrant: Names = (),
        flag: Names = (),
        drop_flag: Names = (),
        range: Ranges | None = None,
        drop_range: Ranges | None = None,
        recipe: File | None = None,
        save_recipe: File | None = None,
        ignore_labels: bool = False,
        overwrite: bool = False,
    ) -> Filtered:
        """Write the examples to keep, and those to drop. Gives `kept`, `dropped`, `means` and `remarks`."""
        only = Selection(quadrants=several(quadrant), flags=several(flag), ranges=self._ranges(range))
        drops = [Selection(quadrants=several(drop_quadrant)), Selection(flags=several(drop_flag))]
        drops += [Selection(ranges={name: ends}) for name, ends in self._ranges(drop_range).items()]
        drop = tuple(selection for selection in drops if selection.filters_anything)
        if balanced and keep is None:
            raise SummLensError("--balanced says how to keep a share, so it needs one: add --keep 70%, for example.")
        remarks = []
        if recipe is None:
            system = system or default_system(self.manifest)
            rules = Recipe(format=1, system=system, only=only, drop=drop, share=_share(keep), balanced=balanced)
        elif system or keep is not None or drop or only.filters_anything:
            raise SummLensError("A recipe holds all its rules. Give --recipe or rules of your own, not both.")
        elif (rules := load_recipe(Path(recipe))).made_on != origin(self.manifest):
            remarks.append("The recipe was made on other rows or scores, so its rules pick other examples here.")

        queries = Queries(Index(self, rules.systems_read))
        rules = with_labels(queries, rules) if recipe is None else rules
        rules = rules.model_copy(update={"overrides": {}}) if ignore_labels else rules
        cut = make_cut(queries, rules)
        parts = [(Path(path), mask) for path, mask in ((kept, cut.kept), (dropped, ~cut.kept)) if path]
        outputs = example_outputs(self, parts) + (
            [text_output(Path(save_recipe), rules.to_json())] if save_recipe else []
        )
        remarks += cut.remarks() + write_outputs(self, outputs, overwrite=overwrite)
        means = {name: cut.means(mask) for name, mask in cut.parts.items()}
        shown = [name for name, mean in means["before"].items() if mean is not None]
        gaps = left_out(queries, Selection(systems=(rules.system,)), shown)[rules.system]
        return Filtered(int(cut.kept.sum()), int((~cut.kept).sum()), means, remarks, gaps)

    def _ranges(self, given: Ranges | None) -> dict[str, tuple[float | None, float | None]]:
        numbers = self.queries.index.numbers
        for name, (low, high) in (given or {}).items():
            if not all(end is None or math.isfinite(end) for end in (low, high)) or (
                low is not None and high is not None and low > high
            ):
                raise SummLensError(f"The range {low} to {high} of {name} holds nothing. Give the lower end first.")
        return {
            OWN + name if name not in numbers and OWN + name in numbers else name: ends
            for name, ends in (given or {}).items()
        }


def _share(keep: float | str | None) -> float:
    text = "1" if keep is None else str(keep).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise SummLensError(f"--keep takes a share, such as 70% or 0.7, not {keep}.")
    return share
