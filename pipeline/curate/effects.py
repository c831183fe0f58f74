"""What each way of mending would do to the kept examples, before it is applied."""

from dataclasses import dataclass

import numpy as np

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.curate.cut import MEANS, Cut, rejected_keys
from summlens.pipeline.curate.mending import TRIMMED, Mend, corrected, replaced, trimmed
from summlens.pipeline.curate.rescoring import Draft

SAMPLE = 200  # trimmed summaries that are scored for an estimate


@dataclass(frozen=True)
class Effect:
    """Of one way alone."""

    how: str
    mended: int
    kept: int
    means: dict[str, float | None]  # of all the kept
    estimated_from: int | None = None  # the size of a random sample, where not all were scored


def offers(queries: Queries, cut: Cut, corrections: dict[str, str]) -> list[Mend]:
    """Every way that may mend something here, whether or not the recipe takes it."""
    manifest = queries.store.manifest
    found = [corrected(queries, cut, corrections)]
    if manifest.has_quadrants:
        others = [system for system in manifest.systems if system != cut.recipe.system]
        found.append(trimmed(queries, cut))
        found += [replaced(queries, cut, system, rejected_keys(queries, system)) for system in others]
    return [mend for mend in found if mend.rows.any() or mend.waiting]


def to_sample(mend: Mend) -> tuple[Draft, ...]:
    """What is still to be scored before its effect can be told."""
    return mend.drafts[mend.scored : SAMPLE] if mend.how == TRIMMED else mend.waiting


def unmended(cut: Cut) -> Effect:
    return effect(cut, Mend("not mended", np.zeros_like(cut.kept), cut.columns.__getitem__, {}))


def effect(cut: Cut, mend: Mend) -> Effect:
    is_sample = mend.how == TRIMMED and bool(mend.waiting)
    weight = len(mend.drafts) / max(1, mend.scored) if is_sample else 1  # how many each of its rows stands for
    means: dict[str, float | None] = {}
    for name in MEANS:
        given = cut.columns[name]
        parts = [(1, given[cut.kept]), (-weight, given[cut.kept & mend.rows]), (weight, mend.column(name)[mend.rows])]
        total = sum(times * np.nansum(values) for times, values in parts)
        count = sum(times * np.isfinite(values).sum() for times, values in parts)
        means[name] = float(total / count) if count > 0.5 and np.isfinite(given).any() else None
    kept = int(cut.kept.sum()) + round(weight * int((mend.rows & ~cut.kept).sum()))
    mended = round(weight * int(mend.rows.sum()))
    return Effect(mend.how, mended, min(kept, len(cut.kept)), means, mend.scored if is_sample else None)
