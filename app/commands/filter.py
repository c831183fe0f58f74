from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from summlens import api
from summlens.commands.options import (
    FORMATS,
    Overwrite,
    StorePath,
    System,
    ranges,
)

if TYPE_CHECKING:
    from summlens.store.filtering import Filtered


def filter(
    store: StorePath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="KEPT", help=FORMATS)],
    dropped: Annotated[Path | None, typer.Option(metavar="FILE", help="Where the other examples go.")] = None,
    system: System = None,
    keep: Annotated[str | None, typer.Option(metavar="70%", help="Keep this share: the best supported.")] = None,
    balanced: Annotated[bool, typer.Option("--balanced", help="Keep that share within each band of lexical.")] = False,
    quadrant: Annotated[list[str] | None, typer.Option(metavar="Q", help="Keep only these quadrants.")] = None,
    drop_quadrant: Annotated[list[str] | None, typer.Option(metavar="Q", help="Drop these quadrants.")] = None,
    flag: Annotated[list[str] | None, typer.Option(metavar="F", help="Keep only what has one of these flags.")] = None,
    drop_flag: Annotated[list[str] | None, typer.Option(metavar="F", help="Drop what has this flag.")] = None,
    range: Annotated[list[str] | None, typer.Option(metavar="COL=LOW:HIGH", help="Keep only this range.")] = None,
    drop_range: Annotated[list[str] | None, typer.Option(metavar="COL=LOW:HIGH", help="Drop this range.")] = None,
    recipe: Annotated[Path | None, typer.Option(metavar="FILE", help="Make the cut that was saved here.")] = None,
    save_recipe: Annotated[Path | None, typer.Option(metavar="FILE", help="Save this cut.")] = None,
    ignore_labels: Annotated[bool, typer.Option("--ignore-labels", help="Go by the rules alone.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the examples to keep, as they were given. Labels have the last word."""

    result = api.open(store).filter(
        output,
        dropped,
        system=system,
        keep=keep,
        balanced=balanced,
        quadrant=quadrant or (),
        drop_quadrant=drop_quadrant or (),
        flag=flag or (),
        drop_flag=drop_flag or (),
        range=ranges(range),
        drop_range=ranges(drop_range),
        recipe=recipe,
        save_recipe=save_recipe,
        ignore_labels=ignore_labels,
        overwrite=overwrite,
    )
    _print_filtered(result)


def _print_filtered(result: "Filtered") -> None:
    from summlens import terminal
    from summlens.pipeline.analysis.unscored import sentences

    sizes = {"before": result.kept + result.dropped, "kept": result.kept, "dropped": result.dropped}
    rows = [
        [part, f"{sizes[part]:,}", *("-" if mean is None else f"{mean:.3f}" for mean in means.values())]
        for part, means in result.means.items()
    ]
    terminal.print_table(["", "examples", *result.means["before"]], rows)
    for remark in [*sentences(result.left_out), *result.remarks]:
        terminal.say(remark)
