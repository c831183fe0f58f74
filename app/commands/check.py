from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from summlens.commands.options import Language, Preset, option
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.flags import FLAGS

if TYPE_CHECKING:
    from summlens.pipeline.scoring.result import Result


def check(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A text file.")],
    summary: Annotated[Path, typer.Argument(metavar="SUMMARY", help="A text file.")],
    preset: Preset = "default",
    language: Language = None,
    encoding: Annotated[str | None, option("NAME", "The files' encoding, if it is detected wrongly.")] = None,
) -> None:
    """Score one summary, and print its claims with their verdicts and evidence, and what it leaves out."""
    from summlens import startup, terminal
    from summlens.pipeline.formats.reading.decoding import guesses, text_lines
    from summlens.pipeline.formats.reading.instructions import Reading

    how = Reading(encoding=encoding)
    if lacking := [path for path in (source, summary) if not path.is_file()]:
        raise SummLensError(f"There is no file {lacking[0]}.")
    texts = ["".join(text_lines(path, how)) for path in (source, summary)]
    with terminal.waiting("Loading"), startup.uncollected():
        startup.import_lightly()
        from summlens.pipeline.scoring.scorer import Scorer
        from summlens.pipeline.text.tokenizer import choose_language

        language, notes = choose_language(language, texts[:1])
        scorer = Scorer(preset, language=language)
    for note in [*guesses(how), *notes]:
        terminal.warn(note)
    _print_checked(scorer.score(*texts))


def _print_checked(result: Result) -> None:
    """Each claim with its unsupported words lit, and named too, for where there is no colour."""
    from rich.text import Text

    from summlens import terminal
    from summlens.pipeline.scoring.result import rounded_down

    console = terminal.new_console()
    for claim in result.claims:
        text = Text(_printable(claim.text))
        text.highlight_words(map(_printable, claim.unsupported), "bold red underline")
        if claim.verdict is None or claim.support is None:
            console.print(text)
            continue
        colour = "green" if claim.verdict == "supported" else "red"
        console.print(Text.assemble((f"{claim.verdict} {rounded_down(claim.support, 2)}: ", colour), text))
        if claim.verdict != "supported":
            terminal.say(f"  unsupported: {' | '.join(map(_printable, claim.unsupported))}")
        console.print(Text(f"  source: {_printable(claim.evidence[0])}", "dim"))
    for sentence in result.missed:
        console.print(Text.assemble(("missed: ", "yellow"), _printable(sentence)))
    terminal.say(result.score_line)
    for flag in result.flags:
        terminal.say(f"{flag}: {FLAGS[flag]}")


def _printable(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
