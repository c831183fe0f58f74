"""What a run prints. Progress and notes go to standard error, and the report to standard output."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn
from rich.table import Column, Table
from rich.text import Text

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.flags import FLAGS
from summlens.pipeline.wording import counted

if TYPE_CHECKING:
    from summlens.pipeline.generate.run import Generated
    from summlens.pipeline.store.manifest import Manifest
    from summlens.result import Result
    from summlens.sheets import Sheet
    from summlens.store import Filtered, Store

_LOG_EVERY = 30  # seconds between progress lines, where there is no terminal to draw a bar on


def _console(*, stderr: bool = False) -> Console:
    """A notebook gets plain lines, as a log does: bars would need ipywidgets there, and warn at each redraw without."""
    console = partial(Console, stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)
    return console(force_jupyter=False, force_terminal=False) if (usual := console()).is_jupyter else usual


def say(message: str) -> None:
    _console().print(message)


def warn(message: str) -> None:
    _console(stderr=True).print(message)


def waiting(what: str) -> AbstractContextManager[object]:
    return _console(stderr=True).status(what)


def announce(manifest: "Manifest") -> None:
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
    console, pace = _console(stderr=True), _Pace()
    if done:
        warn(f"{label}: {done:,} of {total:,} are done already.")
    logged = time.monotonic()
    with Progress(
        TextColumn("{task.description}", markup=False), BarColumn(20), pace, console=console, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, completed=done, earlier=done)

        def advance(count: int) -> None:
            nonlocal logged
            bar.advance(task, count)
            if not console.is_terminal and time.monotonic() - logged > _LOG_EVERY:
                logged = time.monotonic()
                console.print(label, pace.render(bar.tasks[0]))

        yield advance
        bar.update(task, completed=total)  # an example that repeats another may have needed no work


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], words: int = 1) -> None:
    columns = [Column(name, justify="left" if i < words else "right") for i, name in enumerate(head)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    console = _console()
    console.width = max(console.width, 250)  # a long line wraps in a narrow terminal, but a cut number would mislead
    console.print(table)


def _sheets(sheets: Sequence["Sheet"]) -> None:
    for sheet in sheets:
        if sheet.title:
            say(sheet.title)
        _table(sheet.head, sheet.rows, sheet.words)
        say("")


def outcome(store: "Store") -> None:
    """An overview of each system, and what was flagged. A run without any score has failed."""
    from summlens.pipeline.store.index import Index
    from summlens.pipeline.store.queries import Queries
    from summlens.pipeline.store.selection import EVERYTHING
    from summlens.pipeline.store.systems import system_rows
    from summlens.sheets import LEXICAL_MEANS, overview

    queries = Queries(Index(store, columns=["semantic", *LEXICAL_MEANS, "summary_words", "flags"]))
    means = [name for name, mean in queries.means(EVERYTHING, LEXICAL_MEANS).items() if mean is not None]
    rows = system_rows(queries, EVERYTHING, ["semantic", *means] if store.manifest.has_quadrants else means)
    _sheets(overview({name: asdict(row) for name, row in rows.items()}))
    for flag, count in queries.most_frequent(EVERYTHING, "flags", len(FLAGS)).items():
        say(f"{flag}, {count:,} of the summaries: {FLAGS[flag]}")
    say(f"Signature: {store.manifest.signature_line}")
    if not means:
        raise SummLensError(
            f"Nothing in {store.manifest.name} has a score, for the reasons above.\n"
            "To read other columns, give --document and --summary."
        )


def report(found: dict[str, Any]) -> None:
    from summlens.sheets import footnotes, report_sheets

    _sheets(report_sheets(found))
    for line in footnotes(found):
        say(line)


def checked(result: "Result") -> None:
    """Each claim with its unsupported words lit, and named too, for where there is no colour."""
    console = _console()
    for claim in result.claims:
        text = Text(_printable(claim.text))
        text.highlight_words(map(_printable, claim.unsupported), "bold red underline")
        if claim.verdict is None or claim.support is None:
            console.print(text)
            continue
        colour = "green" if claim.verdict == "supported" else "red"
        console.print(Text.assemble((f"{claim.verdict} {math.floor(100 * claim.support) / 100:.2f}: ", colour), text))
        if claim.verdict != "supported":
            say(f"  unsupported: {' | '.join(map(_printable, claim.unsupported))}")
        console.print(Text(f"  source: {_printable(claim.evidence[0])}", "dim"))
    scores = [
        f"{name} {math.floor(1000 * value) / 1000:.3f}"
        for name in ("lexical", "semantic")
        if (value := getattr(result, name)) is not None
    ]
    say(", ".join([*filter(None, [result.quadrant]), *scores]))
    for flag in result.flags:
        say(f"{flag}: {FLAGS[flag]}")


def _printable(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def generated(result: "Generated") -> None:
    rows = [[system, f"{cut:,}", f"{result.missing[system]:,}"] for system, cut in result.cut.items()]
    _table(["system", "sources cut to fit", "no summary"], rows)
    for remark in result.remarks:
        say(remark)


def filtered(result: "Filtered") -> None:
    from summlens.pipeline.store.unscored import sentences

    sizes = {"before": result.kept + result.dropped, "kept": result.kept, "dropped": result.dropped}
    rows = [
        [part, f"{sizes[part]:,}", *("-" if mean is None else f"{mean:.3f}" for mean in means.values())]
        for part, means in result.means.items()
    ]
    _table(["", "examples", *result.means["before"]], rows)
    for remark in [*sentences(result.left_out), *result.remarks]:
        say(remark)
