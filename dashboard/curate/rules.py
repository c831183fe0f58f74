"""From the URL to a recipe."""

from summlens.dashboard.view import View
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import EVERYTHING, Selection
from summlens.pipeline.basics.strict import Strict
from summlens.pipeline.curate.cut import Cut, make_cut, with_labels
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.recipe import Recipe

MENDING_FIELDS = ("no_corrections", "trim", "replace_from")


class Curating(Strict):
    """The Curate page's own fields."""

    drop_leaks: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    one_per_source: bool = False
    keep_by: str | None = None
    lowest: dict[str, bool] = {}  # noqa: RUF012  # by metric, where it is not to go by the manifest's direction
    no_corrections: bool = False
    trim: bool = False
    replace_from: tuple[str, ...] = ()
    estimate: bool = False  # score a sample of trimmed summaries, though trimming is not applied
    with_scores: bool = False
    with_reasons: bool = False


def cut_of(view: View, queries: Queries) -> Cut:
    """Its recipe has the corrections, even where the view leaves them out."""
    look, own, manifest = view.look, view.read(Curating), queries.store.manifest
    filters, drop = view.selection.without("systems"), []
    if look.drop_flags:
        drop.append(Selection(flags=look.drop_flags))
    if look.filtered == "drop" and filters.filters_anything:
        drop.append(filters)
        filters = EVERYTHING
    usual = "semantic" if manifest.has_quadrants else next(iter(queries.computed()), "lexical")
    metric = manifest.metric(own.keep_by or usual)
    recipe = Recipe(
        format=1,
        system=view.selection.systems[0],
        only=filters,
        drop=tuple(drop),
        drop_leaks=own.drop_leaks,
        one_per_source=own.one_per_source,
        share=look.share / 100,
        by=metric.name,
        lowest=own.lowest.get(metric.name, metric.better == "lower"),
        balanced=look.balanced,
        trim=own.trim,
        replace_from=own.replace_from,
    )
    return make_cut(queries, with_labels(queries, recipe))


def outcome_of(view: View, queries: Queries) -> Outcome:
    cut = cut_of(view, queries)
    if view.read(Curating).no_corrections:
        cut = make_cut(queries, cut.recipe.without("corrections"))
    return Outcome(queries, cut)
