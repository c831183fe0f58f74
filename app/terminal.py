"""What a run prints. Progress and notes go to standard error, and the report to standard output."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, Task, TextColumn
from rich.table import Column, Table
from rich.text import Text

from summlens.pipeline.flags import FLAGS
from summlens.pipeline.quadrants import NAMES
from summlens.pipeline.wording import counted

if TYPE_CHECKING:
    from summlens.pipeline.generate.run import Generated
    from summlens.store import Filtered, Store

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
    manifest = store.manifest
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


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(head[0], *(Column(name, justify="right") for name in head[1:]), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    console = _console()
    console.width = max(console.width, 250)  # a long line wraps in a narrow terminal, but a cut number would mislead
    console.print(table)


def _mean(estimate: dict[str, Any] | None, form: str = ".2f", *, interval: bool = False) -> str:
    if not estimate:
        return "-"
    ends = (
        f" ({estimate['low']:{form}} to {estimate['high']:{form}})" if interval and estimate["low"] is not None else ""
    )
    return f"{estimate['mean']:{form}}{ends}"


def outcome(store: "Store") -> None:
    """Quadrant shares for each system, or lexical means where there are no quadrants, and what was flagged."""
    from summlens.pipeline.store.index import Index
    from summlens.pipeline.store.queries import Queries
    from summlens.pipeline.store.selection import EVERYTHING
    from summlens.pipeline.store.systems import system_rows

    means = ("semantic", *_LEXICAL_MEANS)
    queries = Queries(Index(store, columns=[*means, "summary_words", "flags"]))
    systems = {name: asdict(row) for name, row in system_rows(queries, EVERYTHING, means).items()}
    _shares(systems, store.manifest.has_quadrants)
    for flag, count in queries.most_frequent(EVERYTHING, "flags", len(FLAGS)).items():
        say(f"{flag}, {count:,} of the summaries: {FLAGS[flag]}")
    say(f"Signature: {store.manifest.signature_line}")


def _shares(systems: dict[str, Any], has_quadrants: bool) -> None:
    names = NAMES[::-1] if has_quadrants else _LEXICAL_MEANS
    rows = []
    for system, row in systems.items():
        scored = row["means"].get("semantic" if has_quadrants else "lexical", {"n": 0})["n"]
        shares = [
            f"{row['quadrants'][name]:.0%}" if name in row["quadrants"] else _mean(row["means"].get(name))
            for name in names
        ]
        rows.append([system, f"{scored:,}", *shares])
    _table(["system", "n", *names], rows)


def report(found: dict[str, Any], has_quadrants: bool) -> None:
    from summlens.pipeline.store.systems import AT_EQUAL_COPYING, HEADLINE

    systems = found["systems"]
    for names in (HEADLINE[:2], HEADLINE[2:5], HEADLINE[5:]):
        if known := [name for name in names if any(name in row["means"] for row in systems.values())]:
            form, missing = (".1f", ["missing"]) if "summary_words" in known else (".3f", [])
            rows = [
                [
                    system,
                    *(_mean(row["means"].get(name), form, interval=True) for name in known),
                    *(f"{row[m]:,}" for m in missing),
                ]
                for system, row in systems.items()
            ]
            _table(["system", *known, *missing], rows)
            say("")
    _shares(systems, has_quadrants)
    if paired := found.get("comparison"):
        say(f"\n{paired['second']} less {paired['first']}, on the examples that they share:")
        own = {name: paired["differences"][name] for name in HEADLINE if name in paired["differences"]}
        if paired["at_equal_copying"]:
            own[AT_EQUAL_COPYING] = paired["at_equal_copying"]
        rows = [
            [name, _mean(d, "+.3f", interval=True), *(f"{d[k]:,}" for k in ("n", "higher", "lower"))]
            for name, d in own.items()
        ]
        _table(["metric", "difference", "n", "higher", "lower"], rows)
    for line in ["", *found["notes"], "Intervals are 95%.", f"Signature: {found['signature']}"]:
        say(line)


def generated(result: "Generated") -> None:
    rows = [[system, f"{cut:,}", f"{result.missing[system]:,}"] for system, cut in result.cut.items()]
    _table(["system", "sources cut to fit", "no summary"], rows)
    for remark in result.remarks:
        say(remark)


def filtered(result: "Filtered") -> None:
    sizes = {"before": result.kept + result.dropped, "kept": result.kept, "dropped": result.dropped}
    rows = [
        [part, f"{sizes[part]:,}", *("-" if mean is None else f"{mean:.3f}" for mean in means.values())]
        for part, means in result.means.items()
    ]
    _table(["", "examples", *result.means["before"]], rows)
    for remark in result.remarks:
        say(remark)
