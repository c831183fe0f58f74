"""What a run prints. Progress and notes go to standard error, and the report to standard output."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn
from rich.table import Column, Table
from rich.text import Text

from summlens.pipeline.basics.counting import counted
from summlens.pipeline.running.job import tell_watcher

if TYPE_CHECKING:
    from summlens.pipeline.store.manifest import Manifest
    from summlens.sheets import Sheet

_LOG_EVERY = 30  # seconds between progress lines, where there is no terminal to draw a bar on


def new_console(*, stderr: bool = False) -> Console:
    """A notebook gets plain lines, as a log does: bars would need ipywidgets there, and warn at each redraw without."""
    console = partial(Console, stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    return console(force_jupyter=False, force_terminal=False) if (usual := console()).is_jupyter else usual


def say(message: str) -> None:
    new_console().print(message)


def warn(message: str) -> None:
    new_console(stderr=True).print(message)


def waiting(what: str) -> AbstractContextManager[object]:
    return new_console(stderr=True).status(what)


def announce(manifest: Manifest) -> None:
    warn(f"{counted(manifest.examples, 'example')}. Systems: {', '.join(manifest.systems)}.")
    announce_columns(manifest.columns, manifest.notes)


def announce_columns(roles: dict[str, str], notes: Sequence[str]) -> None:
    warn("Columns: " + ", ".join(name if name == role else f"{name} as {role}" for role, name in roles.items()))
    for note in notes:
        warn(note)


class _Pace(ProgressColumn):
    def render(self, task: Task) -> Text:
        line = f"{task.completed:,.0f} of {task.total:,.0f}"
        if (scored := task.completed - task.fields["earlier"]) and task.elapsed:
            rate = scored / task.elapsed
            minutes, seconds = divmod(round((task.remaining or 0) / rate), 60)
            line += (
                f", {rate:,.{1 if rate >= 1 else 2}f} examples/s, {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
            )
        return Text(line)


@contextmanager
def progress(label: str, total: int, done: int) -> Iterator[Callable[[int], None]]:
    console, pace = new_console(stderr=True), _Pace()
    if done:
        warn(f"{label}: {done:,} of {total:,} are done already.")
    logged = time.monotonic()
    with Progress(
        TextColumn("{task.description}", markup=False), BarColumn(20), pace, console=console, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, completed=done, earlier=done)
        tell_watcher(done=done, total=total)

        def advance(count: int) -> None:
            nonlocal logged
            bar.advance(task, count)
            tell_watcher(done=int(bar.tasks[0].completed))
            if not console.is_terminal and time.monotonic() - logged > _LOG_EVERY:
                logged = time.monotonic()
                console.print(label, pace.render(bar.tasks[0]))

        yield advance
        bar.update(task, completed=total)  # an example that repeats another may have needed no work


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> None:
    columns = [Column(name, justify="left" if i < words else "right") for i, name in enumerate(head)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    console = new_console()
    console.width = max(console.width, 250)  # a long line wraps in a narrow terminal, but a cut number would mislead
    console.print(table)


def print_sheets(sheets: Sequence[Sheet]) -> None:
    for sheet in sheets:
        if sheet.title:
            say(sheet.title)
        print_table(sheet.head, sheet.rows, sheet.words)
        say("")
