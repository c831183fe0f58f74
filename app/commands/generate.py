from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from summlens import api
from summlens.commands.options import (
    FORMATS,
    Input,
    Language,
    Overwrite,
    count,
    keywords,
    option,
    resumable,
    with_input_options,
)
from summlens.pipeline.basics.shell import command_line

if TYPE_CHECKING:
    from summlens.pipeline.generate.whole_input import Generated


@with_input_options
def generate(
    context: typer.Context,
    input: Input,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUTPUT", help=FORMATS)],
    model: Annotated[
        list[str], option("NAME...", "lead-N, textrank, lexrank, oracle, or a model's short name, hub name or folder.")
    ],
    headline: Annotated[bool, typer.Option("--headline", help="One sentence.")] = False,
    sentences: Annotated[int | None, count("For textrank and lexrank (3), and the most for oracle.")] = None,
    prompt: Annotated[str | None, option("TEXT", "Put before the source, instead of the model's own.")] = None,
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
    with resumable():
        result = api.generate(input, output, **keywords(context))
    _print_generated(result)
    columns = {name: api.several(options[name]) for name in ("document", "reference", "summary", "system_column", "id")}
    columns["summary"] += tuple(result.columns) if columns["summary"] else ()
    flags = [
        word for name, own in columns.items() for column in own for word in (f"--{name.replace('_', '-')}", column)
    ]
    words = [str(output), "-o", f"{output.with_suffix('')}-store", *flags]
    terminal.say(f"\nNext: summlens score {command_line(*words)}")


def _print_generated(result: Generated) -> None:
    from summlens import terminal

    rows = [[system, f"{cut:,}", f"{result.missing[system]:,}"] for system, cut in result.cut.items()]
    terminal.print_table(["system", "sources cut to fit", "no summary"], rows)
    for remark in result.remarks:
        terminal.say(remark)
