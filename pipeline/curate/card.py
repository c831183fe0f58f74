"""A short Markdown card of what was dropped or mended and why, to go with an exported dataset."""

from collections.abc import Iterator, Sequence

from summlens.pipeline.analysis.index import OWN
from summlens.pipeline.basics.plain_text import in_markdown
from summlens.pipeline.curate.cut import MEANS
from summlens.pipeline.curate.mending import Outcome
from summlens.pipeline.curate.reasons import in_words, reasons, share_in_words
from summlens.pipeline.curate.recipe import Recipe
from summlens.pipeline.curate.remarks import remarks_on


def card(outcome: Outcome) -> str:
    manifest, recipe, sizes = outcome.queries.store.manifest, outcome.recipe, outcome.sizes
    shown = [name for name in MEANS if outcome.means["before"][name] is not None]
    means = [
        [part, f"{size:,}", *("-" if (mean := outcome.means[part][n]) is None else f"{mean:.3f}" for n in shown)]
        for part, size in sizes.items()
    ]
    dropped = [[reason, f"{rows.sum():,}"] for reason, rows in reasons(outcome).items()]
    signature = manifest.signature_line
    blocks = [
        f"# {in_markdown(manifest.name)}, filtered with SummLens",
        f"{sizes['kept']:,} of {sizes['before']:,} examples were kept, "
        f"by the summaries of {in_markdown(recipe.system)}.",
        _table(["", "examples", *shown], means),
        "## Rules",
        _list(list(_rules(recipe)) or ["Keep every example."]),
    ]
    if dropped:
        blocks += ["## Dropped", _table(["first reason", "examples"], dropped)]
    if remarks := list(remarks_on(outcome)):
        blocks += ["## Notes", _list(remarks)]
    blocks += ["## Signature", f"    input:{manifest.input}\n    {signature}"]
    return "\n\n".join(blocks) + "\n"


def _rules(recipe: Recipe) -> Iterator[str]:
    if recipe.only.filters_anything:
        yield f"Keep only where {in_words(recipe.only)}."
    for selection in recipe.drop:
        yield f"Drop where {in_words(selection)}."
    for column, values in recipe.drop_leaks.items():
        name = column.removeprefix(OWN)
        yield f"Drop where {name} is {' or '.join(values)} and another {name} has the same source or nearly."
    if recipe.one_per_source:
        yield "Keep one example of each group with the same source or nearly."
    if recipe.share < 1:
        yield f"Of the rest, keep {share_in_words(recipe)}."
    if recipe.overrides:
        yield f"Follow the labels ({len(recipe.overrides):,})."
    if recipe.corrections:
        yield f"Take the corrections ({len(recipe.corrections):,})."
    if recipe.trim:
        yield "Take the unsupported sentences out of a summary, where the rest is supported."
    for system in recipe.replace_from:
        yield f"Replace an unsupported summary by that of {system}, where that is supported."


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {in_markdown(item)}" for item in items)


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [map(in_markdown, head), ["---", *("---:" for _ in head[1:])], *(map(in_markdown, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
