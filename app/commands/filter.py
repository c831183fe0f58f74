from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.commands.options import Overwrite, StorePath, System, ranges

if TYPE_CHECKING:
    from summlens.store.filtering import Filtered

_FORMATS = "A .jsonl, .parquet, .csv or .xlsx file, or NAME.source for line-aligned files."


def _option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def filter(
    context: typer.Context,
    store: StorePath,
    kept: Annotated[Path | None, _option(_FORMATS, "--output", "-o", metavar="KEPT")] = None,
    dropped: Annotated[Path | None, _option("Where the other examples go.", metavar="FILE")] = None,
    system: System = None,
    keep: Annotated[str | None, _option("Keep this share: the best.", metavar="70%")] = None,
    by: Annotated[str | None, _option("The best by this metric, not by semantic.", metavar="METRIC")] = None,
    lowest: Annotated[bool | None, _option("Which end of that metric to keep.", "--lowest/--highest")] = None,
    balanced: Annotated[bool, _option("Keep that share within each band of lexical.", "--balanced")] = False,
    quadrant: Annotated[list[str] | None, _option("Keep only these quadrants.", metavar="Q")] = None,
    drop_quadrant: Annotated[list[str] | None, _option("Drop these quadrants.", metavar="Q")] = None,
    flag: Annotated[list[str] | None, _option("Keep only what has one of these flags.", metavar="F")] = None,
    drop_flag: Annotated[list[str] | None, _option("Drop what has this flag.", metavar="F")] = None,
    range: Annotated[list[str] | None, _option("Keep only this range.", metavar="COL=LOW:HIGH")] = None,
    drop_range: Annotated[list[str] | None, _option("Drop this range.", metavar="COL=LOW:HIGH")] = None,
    drop_judged: Annotated[bool, _option("Drop what a judge found unfaithful.", "--drop-judged")] = False,
    drop_leaks: Annotated[
        list[str] | None,
        _option("Drop what this split or input shares with another, such as train.", metavar="[COL=]VALUE"),
    ] = None,
    one_per_source: Annotated[
        bool, _option("Keep one of each group with the same source or nearly.", "--one-per-source")
    ] = False,
    recipe: Annotated[Path | None, _option("Apply the recipe that was saved here.", metavar="FILE")] = None,
    ignore_labels: Annotated[bool, _option("Apply only the rules, and no labels.", "--ignore-labels")] = False,
    trim: Annotated[bool, _option("Take the unsupported sentences out of a summary.", "--trim")] = False,
    replace_from: Annotated[
        list[str] | None,
        _option("Replace an unsupported summary by this system's, if that is supported.", metavar="SYSTEM"),
    ] = None,
    no_corrections: Annotated[bool, _option("Leave saved corrections out.", "--no-corrections")] = False,
    dry_run: Annotated[
        bool, _option("Write nothing, and show what each way of mending would do.", "--dry-run")
    ] = False,
    with_scores: Annotated[bool, _option("Add the scores as columns.", "--with-scores")] = False,
    with_reasons: Annotated[bool, _option("Add the reason for each drop.", "--with-reasons")] = False,
    card: Annotated[Path | None, _option("Say in Markdown what was dropped and why.", metavar="FILE")] = None,
    save_recipe: Annotated[Path | None, _option("Save the rules and the labels.", metavar="FILE")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the examples to keep, as they were given or mended. Labels override the rules."""
    options = {name: value for name, value in context.params.items() if name != "store" and value is not None}
    options |= {"range": ranges(range), "drop_range": ranges(drop_range)}
    _print_filtered(api.open(store).filter(**options))


def _print_filtered(result: Filtered) -> None:
    from summlens import terminal
    from summlens.pipeline.analysis.unscored import sentences

    def cells(means: dict[str, float | None]) -> list[str]:
        return ["-" if mean is None else f"{mean:.3f}" for mean in means.values()]

    sizes = {"before": result.kept + result.dropped, "kept": result.kept, "dropped": result.dropped}
    names = list(result.means["before"])
    terminal.print_table(["", "examples", *names], [[p, f"{n:,}", *cells(result.means[p])] for p, n in sizes.items()])
    for remark in [*sentences(result.left_out), *result.remarks]:
        terminal.say(remark)
    if len(result.effects) == 1:
        terminal.say("\nThere is nothing to mend.")
    elif result.effects:
        terminal.say("\nThe kept examples, with each way of mending alone:")
        rows = [[own.how, f"{own.mended:,}", f"{own.kept:,}", *cells(own.means)] for own in result.effects]
        terminal.print_table(["", "mended", "kept", *names], rows)
        for own in result.effects:
            if own.estimated_from:
                terminal.say(f"The row {own.how} is estimated from {own.estimated_from:,} summaries, drawn at random.")
