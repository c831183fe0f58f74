from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from summlens import api
from summlens.commands.options import Overwrite, StorePath, option
from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.pipeline.basics.shapes import Json


def report(
    store: StorePath,
    as_json: Annotated[bool, typer.Option("--json", help="Print every metric, for scripts.")] = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also write it as .html, .md, .csv, .tex or .json; repeat for more."
        ),
    ] = None,
    system: Annotated[list[str] | None, option("NAME", "Only these systems.")] = None,
    by: Annotated[str | None, option("COLUMN", "Also give the figures for each value of this column.")] = None,
    compare: Annotated[tuple[str, str] | None, option("BASE NEW", "Add NEW minus BASE, paired.")] = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if NEW is significantly less faithful than BASE.")
    ] = False,
    metric: Annotated[
        list[str] | None, option("NAME[=higher|lower]", "Also fail on a regression in this metric; repeat for more.")
    ] = None,
    fail_under: Annotated[
        list[str] | None, option("[METRIC=]X", "Exit with 1 if a system's mean (semantic) is lower.")
    ] = None,
    fail_over: Annotated[
        list[str] | None,
        option("METRIC=X", "Exit with 1 if it is higher. Also takes flagged, unfaithful_rate and missing, as shares."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the systems: an answer in words, figures with 95% intervals, and a gate for CI."""
    from summlens import gate, report_files, terminal
    from summlens.pipeline.analysis.compared import SHARES
    from summlens.pipeline.analysis.report import worst_claims
    from summlens.pipeline.analysis.selection import EVERYTHING
    from summlens.pipeline.analysis.systems import Pairing
    from summlens.pipeline.basics.plain_text import one_line
    from summlens.sheets import claim_lines

    if fail_on_regression and not compare:
        raise SummLensError("--fail-on-regression needs two systems: add --compare BASE NEW")
    if metric and not fail_on_regression:
        raise SummLensError("--metric names what a gate tests: add --fail-on-regression")
    opened = api.open(store)
    bounds = gate.parse_bounds(opened.manifest, fail_under or (), fail_over or ())
    watched = gate.parse_watched(opened.queries, metric or ()) if fail_on_regression else {}
    found = opened.report(system or (), compare, by)

    failures, claims = gate.breaches(found["systems"], bounds, named=bool(system)), []
    if compare and watched:
        pairing = Pairing(opened.queries, EVERYTHING, *compare)
        worse = gate.regressions(pairing, found["comparison"], watched)
        failures += worse.values()
        if name := next((name for name in worse if name not in SHARES), None):
            claims = worst_claims(pairing, name, higher_is_better=watched[name])
        elif worse:
            claims = found["comparison"]["worst_claims"]

    gated = found | {"gate": failures} if bounds or watched else found
    for remark in report_files.write(opened.queries, gated, output or (), overwrite=overwrite):
        terminal.warn(remark)
    if as_json:
        print(report_files.as_json(found), end="")
    else:
        _print_report(found)
    if failures:
        evidence = ["\n  ".join(lines) for lines in claim_lines(claims)]
        for line in (*map(one_line, failures), *(["\nThe worst regressions:", *evidence] if claims else [])):
            terminal.warn(line)
        raise typer.Exit(1)
    if "gate" in gated:
        terminal.warn("The gate passed.")


def _print_report(found: Json) -> None:
    from summlens import terminal
    from summlens.pipeline.basics.plain_text import one_line
    from summlens.sheets import chart, footnotes, report_sheets

    caption, lines = chart(found)
    for line in (*map(one_line, found["answer"]), "", caption, *lines, ""):
        terminal.say(line)
    terminal.print_sheets(report_sheets(found))
    for line in footnotes(found):
        terminal.say(line)
