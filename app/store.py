"""What a user can do with a store."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from summlens.api import File, Names, several
from summlens.pipeline.curate import exchange
from summlens.pipeline.curate.cut import make_cut, with_labels
from summlens.pipeline.curate.export import example_outputs, text_output, write_outputs
from summlens.pipeline.curate.recipe import Recipe, default_system, load_recipe, origin
from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store import store
from summlens.pipeline.store.claims import Claim, claims_in
from summlens.pipeline.store.index import OWN, Index
from summlens.pipeline.store.queries import Queries
from summlens.pipeline.store.selection import EVERYTHING, Selection
from summlens.pipeline.store.systems import Pairing, expected_metrics, system_rows
from summlens.pipeline.store.unscored import LeftOut, left_out
from summlens.report_files import REPORT_FILES

if TYPE_CHECKING:
    import pandas as pd

Ranges = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class Filtered:
    kept: int
    dropped: int
    means: dict[str, dict[str, float | None]]  # before, kept and dropped
    remarks: list[str]
    left_out: LeftOut  # of the means before


@dataclass(frozen=True, repr=False)
class Frame:
    """Shows itself in a notebook."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


class Store(store.Store):
    @cached_property
    def queries(self) -> Queries:
        return Queries(Index(self))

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

    def report(self, system: Names = (), compare: tuple[str, str] | None = None) -> dict[str, Any]:
        """What `summlens report --json` prints. `compare` is a pair of systems."""
        self.require_finished()
        manifest, queries = self.manifest, self.queries
        metrics = expected_metrics(queries)
        rows = system_rows(queries, Selection(systems=self._systems(system)), metrics)
        report = {
            "name": manifest.name,
            "examples": manifest.examples,
            "signature": manifest.signature_line,
            "notes": manifest.notes,
        }
        report["systems"] = {name: asdict(row) for name, row in rows.items()}
        if compare:
            pairing = self._pairing(compare)
            alike = pairing.at_equal_copying()
            report["comparison"] = {
                "first": pairing.first,
                "second": pairing.second,
                "differences": {name: own.figures for name, own in pairing.differences(metrics).items()},
                "at_equal_copying": alike and alike.figures,
                "left_out": pairing.left_out(metrics),
            }
        return report

    def write_report(
        self, path: File, system: Names = (), compare: tuple[str, str] | None = None, *, overwrite: bool = False
    ) -> list[str]:
        """Write the report as its name ends: .html, .md, .csv, .tex or .json. Gives any remarks on the format."""
        self.require_finished()
        if (ending := Path(path).suffix.lower()) in REPORT_FILES:
            output = REPORT_FILES[ending](Path(path), self.report(system, compare))
        elif ending in (".html", ".htm"):
            from summlens.dashboard.standalone import report_page

            pairing = self._pairing(compare) if compare else None
            output = text_output(Path(path), report_page(self.queries, self._systems(system), pairing))
        else:
            raise SummLensError(
                f"A report cannot be written as {path}. End it in one of: .html, {', '.join(REPORT_FILES)}"
            )
        return write_outputs(self, [output], overwrite=overwrite)

    def claims(self) -> "pd.DataFrame":
        """A row for each claim, with its verdict, its unsupported words and its evidence as text."""
        import pandas as pd

        self.require_finished()
        rows = []
        for shard in range(len(self.manifest.shards)):
            sources = {
                e["row"]: e["document"] for e in self.read("examples", shard, columns=["row", "document"]).to_pylist()
            }
            scores = self.read("scores", shard, columns=["row", "id", "system", "summary"]).to_pylist()
            lists = self.read("alignments", shard, columns=["claims", "words", "evidence"]).to_pylist()
            for own, offsets in zip(scores, lists, strict=True):
                rows += [own | vars(claim) for claim in claims_in(offsets, own["summary"], sources[own["row"]])]
        return pd.DataFrame(rows, columns=["row", "id", "system", *(field.name for field in fields(Claim))])

    def labelled(self) -> "pd.DataFrame":
        """A row for each summary that has a label."""
        import pandas as pd

        return pd.DataFrame(exchange.label_rows(self.queries), columns=list(exchange.COLUMNS))

    def export_labels(self, path: File, *, overwrite: bool = False) -> list[str]:
        """Write those rows in the format that the name ends in. Gives any remarks on what the format changed."""
        return write_outputs(self, [exchange.labels_output(self.queries, Path(path))], overwrite=overwrite)

    def import_labels(self, column: str, system: str | None = None) -> int:
        """Take one system's labels from a column of the input, and say how many were new."""
        return exchange.import_column(self.queries, column, system or default_system(self.manifest))

    def show(self, height: int = 860, model: Names = ()) -> Frame:
        """The dashboard, in a notebook whose kernel runs on the same machine as the browser."""
        from summlens.dashboard.server import Server
        from summlens.dashboard.standalone import frame

        if (models := several(model)) not in self._urls:
            self._urls[models] = Server(0, models=models).start(self.queries)
        return Frame(frame(f'src="{self._urls[models]}"', height))

    def comparison(self, id: str, system: str | None = None, height: int = 480) -> Frame:
        """One example's comparison, in a notebook. It is saved with the notebook, and needs no server."""
        from summlens.dashboard.standalone import comparison_page, inline_frame

        system = system or default_system(self.manifest)
        self.require_finished()
        rows = np.flatnonzero(self.queries.by_row(system, ["id"])["id"] == str(id))
        if not len(rows):
            raise SummLensError(f"No example has the id {id!r}.")
        page = comparison_page(self.queries, int(rows[0]), system)
        return Frame(inline_frame(page, height))

    @cached_property
    def _urls(self) -> dict[tuple[str, ...], str]:
        return {}

    def _systems(self, given: Names) -> tuple[str, ...]:
        for system in several(given):
            self.manifest.place_of(system)
        return several(given) or tuple(self.manifest.systems)

    def _pairing(self, compare: tuple[str, str]) -> Pairing:
        if len(several(compare)) != 2:
            raise SummLensError('compare takes two systems, such as compare=("bart", "t5").')
        return Pairing(self.queries, EVERYTHING, *self._systems(compare))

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
