"""The `summlens` command: thin wrappers, and the only place that exits."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from summlens.commands import add, check, filter, generate, judge, labels, report, score, serve
from summlens.commands.options import SeveralModels
from summlens.pipeline.basics.errors import SummLensError

cli = typer.Typer(
    help="Map summaries by what they copy and what their source supports, down to the word.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks can print local variables, which hold people's texts
)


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


cli.command()(serve.demo)
cli.command()(score.score)
cli.command()(add.add)
cli.command()(check.check)
cli.command(cls=SeveralModels)(generate.generate)
cli.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(serve.serve)
cli.command()(filter.filter)
cli.command()(report.report)
cli.command()(judge.judge)
cli.command()(labels.labels)


def main() -> None:
    # By default torch's threads spin while they wait for each other, which is ruinous on a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    gc.set_threshold(50_000)  # at the usual 700, each import is interrupted by searches that find nothing
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a system's or a file's letters
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared up
    try:
        cli()
    except SummLensError as error:
        from summlens.pipeline.running.job import tell_watcher

        tell_watcher(message=str(error))
        sys.exit(str(error))
    finally:
        gc.freeze()  # spares the exit a last search through everything that was imported
