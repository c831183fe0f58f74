"""The `summlens` command: thin wrappers, and the only place that exits."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from summlens import api
from summlens.pipeline.errors import SummLensError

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
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]


@cli.command()
def demo(port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the bundled sample in the browser."""
    from summlens.pipeline import DATA

    serve(DATA / "demo" / "store", port=port, no_browser=no_browser)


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
    )
    terminal.report(store)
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
) -> None:
    """Explore a store in the browser. The options from --output on are for an input."""
    from summlens import terminal
    from summlens.dashboard.server import Server

    server = Server(port, browser=not no_browser, say=terminal.say)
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
            on_start=server.show,
        )
        terminal.report(store)
    else:
        server.show(api.open(path))
    server.wait()


def main() -> None:
    try:
        cli()
    except SummLensError as error:
        sys.exit(str(error))
