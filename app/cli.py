"""The `summlens` command: thin wrappers, and the only place that exits."""

import json
import shlex
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from summlens import api
from summlens.pipeline.errors import SummLensError

if TYPE_CHECKING:
    from summlens.store import Store

cli = typer.Typer(
    help="Map summaries by what they copy and what their source supports, down to the word.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can print local variables, which hold people's texts
)

Preset = Annotated[str, typer.Option(help="lexical (no model), default, thorough or paper.")]
Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="Read only the first N examples.")]
Document = Annotated[str | None, typer.Option(metavar="COL", help="The source column, if not `document`.")]
Reference = Annotated[str | None, typer.Option(metavar="COL", help="The reference, if not `summary:reference`.")]
Summary = Annotated[list[str] | None, typer.Option(metavar="COL", help="A column of outputs; repeat it for more.")]
Id = Annotated[str | None, typer.Option(metavar="COL", help="The id column, if not `id`.")]
Language = Annotated[str | None, typer.Option(metavar="CODE", help="Such as en, fr, de or ja. Detected if left out.")]
Encoder = Annotated[str | None, typer.Option(metavar="MODEL", help="A hub name or folder, for word vectors.")]
Checker = Annotated[str | None, typer.Option(metavar="MODEL", help="A hub name or folder, for entailment.")]
SpacyModel = Annotated[str | None, typer.Option(metavar="NAME|PATH", help="A spaCy pipeline, for names and vectors.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default 8050, or the next free one.")]
Rescore = Annotated[bool, typer.Option("--rescore", help="Replace a store's other scores. Its labels stay.")]
StorePath = Annotated[Path, typer.Argument(metavar="STORE")]
System = Annotated[str | None, typer.Option(metavar="NAME", help="Whose summaries count; by default the reference.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist, but never the input.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


@cli.command()
def demo(port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the bundled sample in the browser."""
    from summlens.demo import demo_store

    serve(demo_store(), port=port, no_browser=no_browser)


@cli.command()
def score(
    input: Annotated[Path, typer.Argument(metavar="INPUT", help="A JSONL file: document, summary:<system>, ...")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STORE", help="The folder to write.")],
    preset: Preset = "default",
    limit: Limit = None,
    document: Document = None,
    reference: Reference = None,
    summary: Summary = None,
    id: Id = None,
    language: Language = None,
    encoder: Encoder = None,
    checker: Checker = None,
    spacy_model: SpacyModel = None,
    rescore: Rescore = False,
) -> None:
    """Score every summary into a store. The same command finishes an interrupted run."""
    from summlens import terminal

    store = api.score(
        input,
        output,
        preset=preset,
        limit=limit,
        document=document,
        reference=reference,
        summary=summary or (),
        id=id,
        language=language,
        encoder=encoder,
        checker=checker,
        spacy_model=spacy_model,
        rescore=rescore,
    )
    terminal.outcome(store)
    terminal.say(f"\nNext: summlens serve {shlex.quote(str(output))}")


@cli.command()
def serve(
    path: Annotated[Path, typer.Argument(metavar="STORE|INPUT", help="A store, or a file to score behind the page.")],
    port: Port = None,
    no_browser: NoBrowser = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="STORE", help="An input's store; by default INPUT.summlens."),
    ] = None,
    preset: Preset = "default",
    limit: Limit = None,
    document: Document = None,
    reference: Reference = None,
    summary: Summary = None,
    id: Id = None,
    language: Language = None,
    rescore: Rescore = False,
) -> None:
    """Explore a store in the browser. The options from --output on are for an input."""
    from summlens import terminal
    from summlens.dashboard.server import Server

    def show(store: "Store") -> None:
        url = server.start(store.queries)
        terminal.say(f"Serving {store.manifest.name} at {url} (Ctrl-C stops it)")
        if not no_browser:
            webbrowser.open(url)

    server = Server(port)
    if path.is_file():
        store = api.score(
            path,
            output or path.with_name(f"{path.name}.summlens"),
            preset=preset,
            limit=limit,
            document=document,
            reference=reference,
            summary=summary or (),
            id=id,
            language=language,
            rescore=rescore,
            on_start=show,
        )
        terminal.outcome(store)
    else:
        show(api.open(path))
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)


@cli.command()
def filter(
    store: StorePath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="KEPT", help=".jsonl, .parquet, .csv or .xlsx")],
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
    """Write the examples to keep, as they were given. Labels override the rules."""
    from summlens import terminal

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
        range=_ranges(range),
        drop_range=_ranges(drop_range),
        recipe=recipe,
        save_recipe=save_recipe,
        ignore_labels=ignore_labels,
        overwrite=overwrite,
    )
    terminal.filtered(result)


def _ranges(given: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    ranges = {}
    for text in given or ():
        name, _, ends = text.rpartition("=")
        try:
            low, high = (float(end) if end else None for end in ends.split(":"))
        except ValueError:
            raise SummLensError(
                f"{text} is no range. Write COL=LOW:HIGH, such as semantic=0.6: or lexical=0.1:0.8"
            ) from None
        if name in ranges:
            raise SummLensError(
                f"{name} is given two ranges. To drop both ends, keep the middle: --range {name}=LOW:HIGH"
            )
        ranges[name] = low, high
    return ranges


@cli.command()
def report(
    store: StorePath,
    as_json: Annotated[bool, typer.Option("--json", help="Print every metric, for scripts.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also write one HTML file.")
    ] = None,
    system: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these systems.")] = None,
    compare: Annotated[tuple[str, str] | None, typer.Option(metavar="A B", help="Add B less A, paired.")] = None,
    fail_under: Annotated[
        list[str] | None, typer.Option(metavar="[METRIC=]X", help="Exit with 1 if a system's mean (semantic) is lower.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare the systems: means with 95% intervals, and quadrant shares."""
    from summlens import gate, terminal

    opened, floors = api.open(store), gate.parse_floors(fail_under or ())
    found = opened.report(system or (), compare)
    if output:
        opened.write_report(output, system or (), overwrite=overwrite)
    if as_json:
        print(json.dumps(found, indent=1))
    else:
        terminal.report(found, opened.manifest.has_quadrants)
    if shortfalls := gate.shortfalls(found["systems"], floors, named=bool(system)):
        sys.exit("\n".join(shortfalls))


@cli.command()
def labels(
    store: StorePath,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Export the labels.")] = None,
    from_column: Annotated[str | None, typer.Option(metavar="COL", help="Take labels from this input column.")] = None,
    system: System = None,
    overwrite: Overwrite = False,
) -> None:
    """Count, export or import a store's labels."""
    from summlens import terminal

    opened = api.open(store)
    if from_column:
        terminal.say(f"Took {opened.import_labels(from_column, system):,} labels from {from_column}.")
    for remark in opened.export_labels(output, overwrite=overwrite) if output else ():
        terminal.say(remark)
    labelled = opened.labelled()
    terminal.say(f"{len(labelled):,} summaries have a label.")
    if (others := len(opened.labels.current()) - len(labelled)) > 0:
        terminal.say(f"{others:,} more labels are kept for texts that the store no longer holds.")


def main() -> None:
    try:
        cli()
    except SummLensError as error:
        sys.exit(str(error))
