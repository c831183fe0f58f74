"""The `summlens` command: thin wrappers, and the only place that exits."""

import gc
import glob
import io
import json
import re
import shlex
import sys
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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

_LOOPBACK = "127.0.0.1"

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default 8050, or the next free one.")]
StorePath = Annotated[Path, typer.Argument(metavar="STORE")]
System = Annotated[str | None, typer.Option(metavar="NAME", help="Whose summaries count; by default the reference.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist, but never the input.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@cli.command()
def demo(port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the bundled sample in the browser."""
    from summlens.demo import demo_store

    _shower(port, _LOOPBACK, no_browser)(api.open(demo_store()))
    _wait()


@cli.command()
def score(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STORE", help="The folder to write.")],
    input: Annotated[
        list[str] | None, typer.Argument(metavar="INPUT", help="Files, a pattern, a folder or a hub name.")
    ] = None,
    preset: Annotated[str, _text("P", "lexical (no model), default, thorough or paper.")] = "default",
    document: Annotated[str | None, _text("COL", "The source column. The usual names need no flag.")] = None,
    reference: Annotated[list[str] | None, _text("COL", "A column of references; repeat it for more.")] = None,
    summary: Annotated[list[str] | None, _text("COL", "A column of outputs; repeat it for more.")] = None,
    system_column: Annotated[str | None, _text("COL", "Long form: says whose summary a row holds.")] = None,
    id: Annotated[str | None, _text("COL", "The id column.")] = None,
    no_source: Annotated[bool, typer.Option("--no-source", help="There is none: give the reference metrics.")] = False,
    reference_file: Annotated[list[Path] | None, _text("FILE", "References, by line or by id.")] = None,
    summary_file: Annotated[list[str] | None, _text("NAME=FILE", "A system's outputs, by line or by id.")] = None,
    id_file: Annotated[Path | None, _text("FILE", "Ids, one a line.")] = None,
    sheet: Annotated[str | None, _text("NAME", "The sheet of a workbook.")] = None,
    config: Annotated[str | None, _text("NAME", "The configuration of a dataset.")] = None,
    split: Annotated[str | None, _text("NAME", "The split of a dataset. The hub needs it.")] = None,
    encoding: Annotated[str | None, _text("NAME", "Such as cp1250, if it is not detected.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N examples.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N random examples.")] = None,
    seed: Annotated[int, _text("N", "For --sample.")] = 0,
    language: Annotated[str | None, _text("CODE", "Such as en, fr, de or ja. Detected if left out.")] = None,
    encoder: Annotated[str | None, _text("MODEL", "A hub name or folder, for word vectors.")] = None,
    checker: Annotated[str | None, _text("MODEL", "A hub name or folder, for entailment.")] = None,
    spacy_model: Annotated[str | None, _text("NAME|PATH", "A spaCy pipeline, for names and vectors.")] = None,
    scheduler: Annotated[str | None, _text("ADDRESS", "Score on this Dask cluster.")] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Replace a store's other scores. Its labels stay.")
    ] = False,
) -> None:
    """Score every summary into a store. The same command finishes an interrupted run."""
    from summlens import startup, terminal

    if not spacy_model:  # a trained pipeline may run on torch
        startup.import_lightly()
    options = {name: value for name, value in context.params.items() if name not in ("input", "output")}
    options["summary_file"] = _named_files(summary_file or [])
    try:
        store = api.score(input, output, on_start=context.obj, **options)
    except KeyboardInterrupt:
        terminal.warn("Stopped. What was finished is kept, and the same command goes on from there.")
        raise typer.Exit(130) from None
    terminal.outcome(store)
    if not context.obj:
        terminal.say(f"\nNext: summlens serve {shlex.quote(str(output))}")


def _named_files(given: list[str]) -> dict[str, str]:
    pairs = [text.split("=", 1) if "=" in text else [Path(text).stem, text] for text in given]
    if len(files := dict(pairs)) < len(pairs):
        raise SummLensError("Two files have one system's name. Give each its own: --summary-file NAME=FILE")
    return files


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def serve(
    context: typer.Context,
    path: Annotated[str, typer.Argument(metavar="STORE|INPUT", help="A store, or an input to score behind the page.")],
    port: Port = None,
    host: Annotated[str, _text("ADDRESS", "Beyond loopback, visitors need the token that is printed.")] = _LOOPBACK,
    no_browser: NoBrowser = False,
) -> None:
    """Open a store in the browser. An input takes the options of `score`, and goes to INPUT.summlens by default."""
    show = _shower(port, host, no_browser)
    if (Path(path) / "manifest.json").exists() or not (context.args or glob.glob(path) or Path(path).exists()):  # noqa: PTH207
        if context.args:
            raise SummLensError(f"{path} is a store already, so it takes no {context.args[0]}.")
        show(api.open(path))
    else:
        beside = f"{Path(path)}.summlens" if Path(path).exists() else re.sub(r"[^\w.-]+", "_", path) + ".summlens"
        command: Any = context.find_root().command
        with (scoring := command.commands["score"]).make_context(
            "summlens serve", ["-o", beside, path, *context.args], obj=show
        ) as own:
            scoring.invoke(own)
    _wait()


def _shower(port: int | None, host: str, no_browser: bool) -> Callable[["Store"], None]:
    from summlens import terminal
    from summlens.dashboard.server import Server

    server = Server(port, host)

    def show(store: "Store") -> None:
        url = server.start(store.queries)
        terminal.say(f"Serving {store.manifest.name} at {url} (Ctrl-C stops it)")
        if not no_browser:
            webbrowser.open(url)

    return show


def _wait() -> None:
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a system's or a file's letters
    try:
        cli()
    except SummLensError as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # spares the exit a last search through everything that was imported
