from pathlib import Path
from typing import Annotated

import typer

from summlens.commands.options import (
    OneMeans,
    Overwrite,
    StorePath,
    System,
    opened_despite_damage,
)


def labels(
    store: StorePath,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Export the labels.")] = None,
    from_column: Annotated[str | None, typer.Option(metavar="COL", help="Take labels from this input column.")] = None,
    one_means: OneMeans = None,
    system: System = None,
    overwrite: Overwrite = False,
) -> None:
    """Count, export or import a store's labels."""
    from summlens import terminal

    opened = opened_despite_damage(store)
    if from_column:
        taken = opened.import_labels(from_column, system, one_means=one_means)
        terminal.say(f"Took {taken:,} labels from {from_column}.")
    for remark in opened.export_labels(output, overwrite=overwrite) if output else ():
        terminal.say(remark)
    labelled = opened.labelled()
    terminal.say(f"{len(labelled):,} summaries have a label.")
    if unplaced := int(labelled["row"].isna().sum()):
        terminal.warn(f"Until the store is whole, {unplaced:,} of them have no row, and the id that they had at first.")
    if (others := len(opened.labels.current()) - len(labelled)) > 0:
        terminal.say(f"{others:,} more labels are kept for texts that the store no longer holds.")
