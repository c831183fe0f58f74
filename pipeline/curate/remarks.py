"""What must not pass in silence when a recipe is applied."""

from collections.abc import Iterator

from summlens.pipeline.analysis.twins import twins_in
from summlens.pipeline.basics.quadrants import LINE
from summlens.pipeline.curate.cut import not_in_input
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.rescoring import rescorer_of


def remarks_on(outcome: Outcome) -> Iterator[str]:
    cut, kept, store = outcome.cut, outcome.kept, outcome.queries.store
    if store.manifest.has_more:
        yield f"The store has only {len(kept):,} of the input's examples. The rest are in neither file."
    if absent := (not_in_input(outcome.queries, outcome.recipe.system) & ~kept).sum():
        yield f"Dropped because their input has no summaries by {outcome.recipe.system}: {absent:,}."
    if cut.unjudged.any():
        dropped, stay = (cut.unjudged & ~kept).sum(), (cut.unjudged & kept).sum()
        yield f"Without a score that the filter goes by: {dropped:,} dropped and {stay:,} kept."
    if changed := (cut.labelled & (kept != cut.automatic) & ~outcome.mended).sum():
        yield f"Labels reversed the filter for {changed:,}."
    if outcome.mended.any():
        ways = ", ".join(f"{mend.rows.sum():,} {mend.how}" for mend in outcome.mends if mend.rows.any())
        yield f"Mended: {ways}. Of these, {(outcome.mended & ~cut.kept).sum():,} would have been dropped."
    if any(mend.scored for mend in outcome.mends) and (settings := rescorer_of(store).differences):
        yield f"The mended summaries were scored with other settings than the store ({', '.join(settings)})."
    if (outcome.mended.any() or not kept.all()) and (low := (outcome.column("semantic")[kept] < LINE).sum()):
        yield f"Still unsupported (semantic under {LINE}): {low:,} of the {kept.sum():,} kept."
    for leak in twins_in(outcome.queries, outcome.recipe.system).leaks(kept):
        yield f"Among the kept, {leak.sentence}"
