"""Writing the examples to keep."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from summlens import terminal
from summlens.api import File, Names, several
from summlens.pipeline.analysis.index import OWN, Index
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.analysis.twins import require_twins, twins_in
from summlens.pipeline.analysis.unscored import LeftOut, left_out
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.curate.card import card as card_of
from summlens.pipeline.curate.cut import make_cut, with_labels
from summlens.pipeline.curate.effects import Effect, effect, offers, to_sample, unmended
from summlens.pipeline.curate.export import Export, check_outputs, files_of, write_outputs
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.recipe import FROM_LABELS, Recipe, default_system, load_recipe, origin
from summlens.pipeline.curate.remarks import remarks_on
from summlens.pipeline.curate.rescoring import Draft, rescorer_of
from summlens.pipeline.formats.writing.outputs import text_output
from summlens.pipeline.store.reader import StoreReader
from summlens.store.opened import Opened

if TYPE_CHECKING:
    import pandas as pd

Ranges = Mapping[str, tuple[float | None, float | None]]

_BATCH = 256  # mended summaries that are scored in one go


@dataclass(frozen=True)
class Filtered:
    kept: int
    dropped: int
    mended: dict[str, int]  # by way
    means: dict[str, dict[str, float | None]]  # before, kept and dropped
    remarks: list[str]
    left_out: LeftOut  # of the means before
    effects: list[Effect]  # in a dry run: of no mending, and then of each way alone


class Filtering(Opened):
    def filter(
        self,
        kept: File | None = None,
        dropped: File | None = None,
        *,
        system: str | None = None,
        keep: float | str | None = None,
        by: str | None = None,
        lowest: bool | None = None,
        balanced: bool = False,
        quadrant: Names = (),
        drop_quadrant: Names = (),
        flag: Names = (),
        drop_flag: Names = (),
        range: Ranges | None = None,
        drop_range: Ranges | None = None,
        drop_judged: bool = False,
        drop_leaks: Names = (),
        one_per_source: bool = False,
        trim: bool = False,
        replace_from: Names = (),
        no_corrections: bool = False,
        with_scores: bool = False,
        with_reasons: bool = False,
        card: File | None = None,
        recipe: File | None = None,
        save_recipe: File | None = None,
        ignore_labels: bool = False,
        dry_run: bool = False,
        overwrite: bool = False,
    ) -> Filtered:
        """Write the examples to keep and to drop. Gives `kept`, `dropped`, `mended`, `means`, `remarks`, `effects`."""
        if kept is None and not dry_run:
            raise SummLensError("Say where the kept examples go, such as -o kept.jsonl, or add --dry-run.")
        if keep is None and (balanced or by or lowest is not None):
            option = "--balanced" if balanced else "--by" if by else "--lowest" if lowest else "--highest"
            raise SummLensError(f"{option} says how to keep a share, so it needs one: add --keep 70%, for example.")
        drops = [Selection(quadrants=several(drop_quadrant)), Selection(flags=several(drop_flag))]
        drops += [Selection(ranges={name: ends}) for name, ends in self._ranges(drop_range).items()]
        if drop_judged:
            if not self.queries.verdicts.any():
                raise SummLensError(f"The store {self.folder} has no verdicts. Ask for them with `summlens judge`.")
            drops.append(Selection(verdicts=("unfaithful",)))
        metric, remarks = self.manifest.metric(by or "semantic"), []
        rules = Recipe(
            format=1,
            system=system or default_system(self.manifest),
            only=Selection(quadrants=several(quadrant), flags=several(flag), ranges=self._ranges(range)),
            drop=tuple(selection for selection in drops if selection.filters_anything),
            drop_leaks=self._training_sides(several(drop_leaks)),
            one_per_source=one_per_source,
            share=_share(keep),
            by=metric.name,
            lowest=metric.better == "lower" if lowest is None else lowest,
            balanced=balanced,
            trim=trim,
            replace_from=tuple(dict.fromkeys(several(replace_from))),
        )
        if metric.better == "neither" and lowest is None:
            remarks.append(f"Neither end of {by} is the better, so the highest are kept. For the others, add --lowest.")
        if recipe is not None:
            if system or keep is not None or rules != Recipe(format=1, system=rules.system):
                raise SummLensError("A recipe holds all its rules. Give --recipe or rules of your own, not both.")
            if (rules := load_recipe(Path(recipe))).made_on != origin(self.manifest):
                remarks.append("The recipe was made on other rows or scores, so its rules pick other examples here.")

        tables = {part: Path(path) for part, path in (("kept", kept), ("dropped", dropped)) if path}
        if not dry_run:  # before the long work
            paths = [file for path in tables.values() for file in files_of(path)]
            check_outputs(self, paths + [Path(path) for path in (save_recipe, card) if path], overwrite=overwrite)

        for name in rules.systems_read:
            self.manifest.place_of(name)
        queries = self.queries if dry_run else Queries(Index(self.queries.store, rules.systems_read))
        rules = with_labels(queries, rules) if recipe is None else rules
        rules = rules.without(*FROM_LABELS) if ignore_labels else rules
        corrections, rules = rules.corrections, rules.without("corrections") if no_corrections else rules
        cut = make_cut(queries, rules)
        _rescore(queries.store, Outcome(queries, cut).waiting)
        outcome, effects = Outcome(queries, cut), []
        remarks += remarks_on(outcome)
        if dry_run:
            _rescore(queries.store, [draft for mend in offers(queries, cut, corrections) for draft in to_sample(mend)])
            effects = [unmended(cut), *(effect(cut, mend) for mend in offers(queries, cut, corrections))]
        else:
            export = Export(outcome, with_scores=with_scores, with_reasons=with_reasons)
            outputs = export.outputs([(path, outcome.parts[part]) for part, path in tables.items()])
            if save_recipe:
                outputs.append(text_output(Path(save_recipe), rules.to_json()))
            if card:
                outputs.append(text_output(Path(card), card_of(outcome)))
            remarks += write_outputs(self, outputs, overwrite=overwrite)

        shown = [name for name, mean in outcome.means["before"].items() if mean is not None]
        gaps = left_out(queries, Selection(systems=(rules.system,)), shown)[rules.system]
        mended = {mend.how: int(mend.rows.sum()) for mend in outcome.mends}
        return Filtered(outcome.sizes["kept"], outcome.sizes["dropped"], mended, outcome.means, remarks, gaps, effects)

    def twins(self) -> "pd.DataFrame":
        """A row for each example that shares its source, exactly or nearly: its `group`, and its split or input."""
        import pandas as pd

        self.require_finished()
        require_twins(self)
        twins = twins_in(self.queries, system := self.manifest.systems[0])
        ids = self.queries.by_row(system, ["id"])["id"]
        sides = {column.removeprefix(OWN): twins.sides(column, twins.rows) for column in twins.splits()}
        return pd.DataFrame(sides | {"row": twins.rows, "id": ids[twins.rows], "group": twins.groups})

    def _training_sides(self, given: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Each is COLUMN=VALUE, or only the value where one split or input has it."""
        if not given:
            return {}
        require_twins(self)
        queries, system = self.queries, self.manifest.systems[0]
        facets = [column for column in queries.index.categories if column.startswith(OWN)]
        values = {column: list(filter(None, queries.tally(Selection(), column))) for column in facets}
        splits = twins_in(queries, system).splits()
        sides: dict[str, tuple[str, ...]] = {}
        for text in given:
            pairs = [(column, value) for column in facets for value in values[column]]
            found = [(c, v) for c, v in pairs if text == f"{c.removeprefix(OWN)}={v}" or (text == v and c in splits)]
            if not found:
                known = [f"{c.removeprefix(OWN)}={v}" for c, v in pairs if c in splits or not splits][:12]
                raise SummLensError(
                    f"No split or input of this store is {text!r}. Name the training side as COLUMN=VALUE"
                    + (f", such as: {', '.join(known)}." if known else ", or add the other split with `summlens add`.")
                )
            for column, value in found:
                sides[column] = (*sides.get(column, ()), value)
        return sides

    def _ranges(self, given: Ranges | None) -> dict[str, tuple[float | None, float | None]]:
        for name, (low, high) in (given or {}).items():
            ends = [end for end in (low, high) if end is not None]
            if not all(map(math.isfinite, ends)) or ends != sorted(ends):
                raise SummLensError(f"The range {low} to {high} of {name} holds nothing. Give the lower end first.")
        return {self.manifest.metric(name).name: ends for name, ends in (given or {}).items()}


def _rescore(store: StoreReader, drafts: Sequence[Draft]) -> None:
    if not drafts:
        return
    in_order = sorted(drafts, key=lambda draft: draft.row)
    with terminal.progress("Scoring mended summaries", len(drafts), 0) as advance:
        for first in range(0, len(drafts), _BATCH):
            rescorer_of(store).score(store, batch := in_order[first : first + _BATCH])
            advance(len(batch))


def _share(keep: float | str | None) -> float:
    text = "1" if keep is None else str(keep).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise SummLensError(f"--keep takes a share, such as 70% or 0.7, not {keep}.")
    return share
