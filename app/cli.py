"""The `summlens` command: thin wrappers, and the only place that exits."""

import gc
import glob
import io
import os
import re
import shlex
import signal
import sys
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.options import (
    Input,
    Language,
    NoBrowser,
    OfferedModels,
    Overwrite,
    Port,
    Preset,
    SeveralModels,
    StorePath,
    System,
    count,
    for_api,
    option,
    ranges,
    with_input_options,
)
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
_FORMATS = ".jsonl, .parquet, .csv or .xlsx"


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"summlens {version('summlens')}")
        raise typer.Exit


@cli.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


@cli.command()
def demo(port: Port = None, no_browser: NoBrowser = False, model: OfferedModels = None) -> None:
    """Open the bundled sample in the browser."""
    from summlens.demo import demo_store

    _shower(port, _LOOPBACK, no_browser, model)(api.open(demo_store()))
    _wait()


@cli.command()
@with_input_options
def score(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STORE", help="The folder to write.")],
    input: Input = None,
    preset: Preset = "default",
    no_source: Annotated[bool, typer.Option("--no-source", help="There is none: give the reference metrics.")] = False,
    language: Language = None,
    encoder: Annotated[str | None, option("MODEL", "A hub name or folder, for word vectors.")] = None,
    checker: Annotated[str | None, option("MODEL", "A hub name or folder, for entailment.")] = None,
    spacy_model: Annotated[str | None, option("NAME|PATH", "A spaCy pipeline, for names and vectors.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Score on this Dask cluster.")] = None,
    rescore: Annotated[bool, typer.Option("--rescore", help="Replace a store's other scores. Labels stay.")] = False,
    **options: Any,
) -> None:
    """Score every summary into a store. The same command finishes an interrupted run."""
    from summlens import startup, terminal

    if not spacy_model:  # a trained pipeline may run on torch
        startup.import_lightly()
    with _resumable():
        store = api.score(input, output, on_start=context.obj, **_keywords(context))
    terminal.outcome(store)
    if not context.obj:
        terminal.say(f"\nNext: summlens serve {shlex.quote(str(output))}")


@cli.command()
def check(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A text file.")],
    summary: Annotated[Path, typer.Argument(metavar="SUMMARY", help="A text file.")],
    preset: Preset = "default",
    language: Language = None,
    encoding: Annotated[str | None, option("NAME", "Of the files, if it is not found rightly.")] = None,
) -> None:
    """Score one summary, and print its claims with their verdicts and evidence."""
    from summlens import Scorer, startup, terminal
    from summlens.pipeline.reading.decoding import guesses, text_lines
    from summlens.pipeline.reading.options import Reading

    how = Reading(encoding=encoding)
    if lacking := [path for path in (source, summary) if not path.is_file()]:
        raise SummLensError(f"There is no file {lacking[0]}.")
    texts = ["".join(text_lines(path, how)) for path in (source, summary)]
    with terminal.waiting("Loading"), startup.uncollected():
        startup.import_lightly()
        from summlens.pipeline.text.tokenizer import choose_language

        language, notes = choose_language(language, texts[:1])
        scorer = Scorer(preset, language=language)
    for note in [*guesses(how), *notes]:
        terminal.warn(note)
    terminal.checked(scorer.score(*texts))


@cli.command(cls=SeveralModels)
@with_input_options
def generate(
    context: typer.Context,
    input: Input,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUTPUT", help=_FORMATS)],
    model: Annotated[
        list[str], option("NAME...", "lead-N, textrank, lexrank, oracle, or a model's short name, hub name or folder.")
    ],
    headline: Annotated[bool, typer.Option("--headline", help="One sentence.")] = False,
    sentences: Annotated[int | None, count("For textrank and lexrank (3), and the most for oracle.")] = None,
    prompt: Annotated[str | None, option("TEXT", "Stands before the source, in place of the model's own.")] = None,
    min_tokens: Annotated[int | None, count("The shortest summary.", 0)] = None,
    max_tokens: Annotated[int | None, count("The longest summary.")] = None,
    beams: Annotated[int | None, count("The width of the beam search.")] = None,
    block_trigrams: Annotated[bool | None, typer.Option(help="Whether no trigram may be written twice.")] = None,
    language: Language = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Add a summary:<name> column for each model. What a flag leaves open is the model's own choice."""
    from summlens import startup, terminal

    startup.import_lightly()
    with _resumable():
        result = api.generate(input, output, **_keywords(context))
    terminal.generated(result)
    columns = {name: api.several(options[name]) for name in ("document", "reference", "summary", "system_column", "id")}
    columns["summary"] += tuple(result.columns) if columns["summary"] else ()
    flags = [
        word for name, own in columns.items() for column in own for word in (f"--{name.replace('_', '-')}", column)
    ]
    words = [str(output), "-o", f"{output.with_suffix('')}-store", *flags]
    terminal.say(f"\nNext: summlens score {shlex.join(words)}")


def _keywords(context: typer.Context) -> dict[str, Any]:
    return for_api({name: value for name, value in context.params.items() if name not in ("input", "output")})


@contextmanager
def _resumable() -> Iterator[None]:
    from summlens import terminal

    try:
        yield
    except KeyboardInterrupt:
        terminal.warn("Stopped. What was finished is kept, and the same command goes on from there.")
        raise typer.Exit(130) from None


@cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def serve(
    context: typer.Context,
    path: Annotated[str, typer.Argument(metavar="STORE|INPUT", help="A store, or an input to score behind the page.")],
    port: Port = None,
    host: Annotated[str, option("ADDRESS", "Beyond loopback, visitors need the token that is printed.")] = _LOOPBACK,
    no_browser: NoBrowser = False,
    model: OfferedModels = None,
) -> None:
    """Open a store in the browser. An input takes the options of `score`, and goes to INPUT.summlens by default."""
    show = _shower(port, host, no_browser, model)
    root: Any = context.find_root().command
    scoring, words = root.commands["score"], [path, *context.args]
    # Only score's own parser knows which of the words are inputs, and which are the values of its options.
    inputs = scoring.make_context("summlens serve", ["-o", "unused", *words]).params["input"] or ()
    if stores := [name for name in inputs if (Path(name) / "manifest.json").exists()]:
        if context.args:
            words.remove(stores[0])
            raise SummLensError(f"{stores[0]} is a store already, so it takes no {words[0]}.")
        show(_opened_despite_damage(stores[0]))
    elif not (context.args or glob.glob(path) or Path(path).exists()):  # noqa: PTH207
        show(api.open(path))  # which says that there is no such store
    else:
        beside = ["-o", _store_beside(inputs[0])] if inputs else []
        with scoring.make_context("summlens serve", [*beside, *words], obj=show) as own:
            scoring.invoke(own)
    _wait()


def _store_beside(input: str) -> str:
    if not (path := Path(input)).exists():  # a pattern, or a hub name
        return re.sub(r"[^\w.-]+", "_", input) + ".summlens"
    return f"{path.resolve() if path.name in ('', '..') else path}.summlens"


def _opened_despite_damage(path: str | Path) -> "Store":
    """What is whole can still be looked at."""
    from summlens import terminal

    store = api.open(path)
    try:
        store.require_undamaged()
    except SummLensError as damage:
        terminal.warn(str(damage))
    return store


def _shower(port: int | None, host: str, no_browser: bool, models: list[str] | None) -> Callable[["Store"], None]:
    from summlens import terminal
    from summlens.dashboard.server import Server

    server = Server(port, host, models or ())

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
    output: Annotated[Path, typer.Option("--output", "-o", metavar="KEPT", help=_FORMATS)],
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
        range=ranges(range),
        drop_range=ranges(drop_range),
        recipe=recipe,
        save_recipe=save_recipe,
        ignore_labels=ignore_labels,
        overwrite=overwrite,
    )
    terminal.filtered(result)


@cli.command()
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
        terminal.report(found)
    if breaches := gate.breaches(found["systems"], bounds, named=bool(system)):
        sys.exit("\n".join(breaches))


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

    opened = _opened_despite_damage(store)
    if from_column:
        terminal.say(f"Took {opened.import_labels(from_column, system):,} labels from {from_column}.")
    for remark in opened.export_labels(output, overwrite=overwrite) if output else ():
        terminal.say(remark)
    labelled = opened.labelled()
    terminal.say(f"{len(labelled):,} summaries have a label.")
    if unplaced := int(labelled["row"].isna().sum()):
        terminal.warn(f"Until the store is whole, {unplaced:,} of them have no row, and the id that they had at first.")
    if (others := len(opened.labels.current()) - len(labelled)) > 0:
        terminal.say(f"{others:,} more labels are kept for texts that the store no longer holds.")


def main() -> None:
    # By default torch's threads spin while they wait for each other, which is ruinous on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a system's or a file's letters
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared up
    try:
        cli()
    except SummLensError as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # spares the exit a last search through everything that was imported
