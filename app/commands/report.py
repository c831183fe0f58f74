import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.commands.options import (
    Overwrite,
    StorePath,
    option,
)

if TYPE_CHECKING:
    pass


def report(
    store: StorePath,
    as_json: Annotated[bool, typer.Option("--json", help="Print every metric, for scripts.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write it as .html, .md, .csv, .tex or .json."),
    ] = None,
    system: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these systems.")] = None,
    compare: Annotated[tuple[str, str] | None, typer.Option(metavar="A B", help="Add B less A, paired.")] = None,
    fail_under: Annotated[
        list[str] | None, typer.Option(metavar="[METRIC=]X", help="Exit with 1 if a system's mean (semantic) is lower.")
    ] = None,
    fail_over: Annotated[list[str] | None, option("METRIC=X", "Exit with 1 if a system's mean is higher.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the systems: means with 95% intervals, and quadrant shares."""
    from summlens import gate, report_files, terminal

    opened, bounds = api.open(store), gate.parse_bounds(fail_under or (), fail_over or ())
    found = opened.report(system or (), compare)
    for remark in opened.write_report(output, system or (), compare, overwrite=overwrite) if output else ():
        terminal.warn(remark)
    if as_json:
        print(report_files.as_json(found), end="")
    else:
        _print_report(found)
    if breaches := gate.breaches(found["systems"], bounds, named=bool(system)):
        sys.exit("\n".join(breaches))


def _print_report(found: dict[str, Any]) -> None:
    from summlens import terminal
    from summlens.sheets import footnotes, report_sheets

    terminal.print_sheets(report_sheets(found))
    for line in footnotes(found):
        terminal.say(line)
