"""What a run prints. Progress and notes go to standard error, and the report to standard output."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn
from rich.table import Column, Table
from rich.text import Text

from summlens.pipeline.flags import FLAGS
from summlens.pipeline.quadrants import NAMES

if TYPE_CHECKING:
    from summlens.pipeline.store.store import Store

_LOG_EVERY = 30  # seconds between progress lines, where there is no terminal to draw a bar on
_LEXICAL_MEANS = ("lexical", "coverage", "density", "compression", "rouge1")


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    _console().print(message)


def warn(message: str) -> None:
    _console(stderr=True).print(message)


def waiting(what: str) -> AbstractContextManager[object]:
    return _console(stderr=True).status(what)


def announce(store: "Store") -> None:
    manifest, done = store.manifest, store.examples_done()
    earlier = f"; {done:,} are scored already" if done else ""
    warn(f"{manifest.examples:,} examples, with the systems {', '.join(manifest.systems)}{earlier}.")
    for note in manifest.notes:
        warn(note)


class _Pace(ProgressColumn):
    def render(self, task: Task) -> Text:
        line = f"{task.completed:,.0f} of {task.total:,.0f}"
        if (scored := task.completed - task.fields["earlier"]) and task.elapsed:
            rate = scored / task.elapsed
            minutes, seconds = divmod(round((task.remaining or 0) / rate), 60)
            line += f", {rate:,.1f} examples/s, {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
        return Text(line)


@contextmanager
def progress(store: "Store") -> Iterator[Callable[[int], None]]:
    console, pace, done = _console(stderr=True), _Pace(), store.examples_done()
    logged = time.monotonic()
    with Progress(TextColumn("Scoring"), BarColumn(20), pace, console=console, redirect_stdout=False) as bar:
        task = bar.add_task("", total=store.manifest.examples, completed=done, earlier=done)

        def advance(count: int) -> None:
            nonlocal logged
            bar.advance(task, count)
            if not console.is_terminal and time.monotonic() - logged > _LOG_EVERY:
                logged = time.monotonic()
                console.print("Scoring", pace.render(bar.tasks[0]))

        yield advance


def report(store: "Store") -> None:
    """Quadrant shares for each system, or lexical means where there are no quadrants, and what was flagged."""
    from summlens.pipeline.store.index import Index
    from summlens.pipeline.store.queries import Queries
    from summlens.pipeline.store.selection import EVERYTHING, Selection

    queries = Queries(Index(store))
    names = NAMES[::-1] if store.manifest.has_quadrants else _LEXICAL_MEANS
    columns = [Column(name, justify="right", no_wrap=True) for name in ("n", *names)]
    table = Table(Column("system", overflow="fold"), *columns, box=None, pad_edge=False)
    for system in store.manifest.systems:
        axis = "semantic" if store.manifest.has_quadrants else "lexical"
        own = Selection(systems=(system,), ranges={axis: (None, None)})
        scored = queries.count(own)
        if store.manifest.has_quadrants:
            counts = queries.tally(own, "quadrant")
            cells = [f"{counts.get(name, 0) / scored:.0%}" if scored else "–" for name in names]
        else:
            cells = ["–" if mean is None else f"{mean:.2f}" for mean in queries.means(own, names).values()]
        table.add_row(Text(system), f"{scored:,}", *cells)
    _console().print(table, soft_wrap=False)
    for flag, count in queries.most_frequent(EVERYTHING, "flags", len(FLAGS)).items():
        say(f"{count:,} flagged {flag}: {FLAGS[flag]}")
    say(f"Signature: {store.manifest.signature_line}")
