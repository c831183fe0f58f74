"""Runs from start to finish, with what they print."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from summlens import startup, terminal
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.store.described import Choices
from summlens.pipeline.store.reader import StoreReader

if TYPE_CHECKING:
    from summlens.pipeline.running.addition import Addition
    from summlens.pipeline.running.executor import Executor
    from summlens.pipeline.running.run import Run


def score(
    folder: Path,
    input: Any,
    how: Reading,
    choices: Choices,
    scheduler: str | None,
    on_start: Callable[[], object],
    *,
    rescore: bool,
) -> None:
    from summlens.pipeline.formats.reading.read import is_no_input, read

    if rescore and is_no_input(input) and not how.side_files and (folder / MANIFEST).exists():
        _grow(_finished(folder), None, choices, scheduler)
        on_start()
        return
    with terminal.waiting("Reading"):
        given = read(input, how)
    with terminal.waiting("Loading"), startup.uncollected():
        from summlens.pipeline.running.starting import start

        run = start(given, folder, executor := _executor(scheduler), choices, rescore=rescore)
    terminal.announce(run.manifest)
    _finish(run, executor, on_start)


def add(folder: Path, input: Any, how: Reading, scheduler: str | None) -> None:
    from summlens.pipeline.running.addition import read_addition

    store = _finished(folder)
    with terminal.waiting("Reading"):
        addition = read_addition(store, input, how)
    _grow(store, addition, store.manifest.settings, scheduler)


def _finished(folder: Path) -> StoreReader:
    store = StoreReader(folder)
    store.require_finished()
    return store


def _grow(store: StoreReader, addition: Addition | None, choices: Choices, scheduler: str | None) -> None:
    with terminal.waiting("Loading"), startup.uncollected():
        from summlens.pipeline.running.starting import start_growing

        run = start_growing(store, addition, executor := _executor(scheduler), choices)
    if run is None:
        terminal.warn("The store holds all of that already.")
        return
    old, new = store.manifest, run.manifest
    if addition:
        systems = ", ".join(system for system in new.systems if system not in old.systems) or "none"
        terminal.warn(f"{counted(new.examples - old.examples, 'new example')}. New systems: {systems}.")
        terminal.announce_columns(addition.roles, [note for note in new.notes if note not in old.notes])
    else:
        terminal.announce(new)
    _finish(run, executor, lambda: None)


def keep_index(folder: Path) -> None:
    from summlens.pipeline.analysis.index import Index
    from summlens.pipeline.analysis.snapshot import is_worthwhile

    if is_worthwhile(store := StoreReader(folder)):
        with terminal.waiting("Indexing"):
            Index(store).save()


def _executor(scheduler: str | None) -> Executor:
    from summlens.pipeline.running.cluster import Cluster
    from summlens.pipeline.running.local import Local

    if not scheduler:
        return Local()
    terminal.warn(f"Waiting for a worker of {scheduler} to load the models.")
    return Cluster(scheduler)


def _finish(run: Run, executor: Executor, on_start: Callable[[], object]) -> None:
    for remark in run.remarks:
        terminal.warn(remark)
    with executor.working(run.manifest.examples) as work:
        if not run.replaces_scores:
            on_start()
        with terminal.progress("Scoring", run.manifest.examples, run.examples_done) as advance:
            run.finish(work, advance)
    keep_index(run.store)
    if run.replaces_scores:
        terminal.warn(f"Summaries scored: {run.scored:,}. The others kept their scores.")
        if run.scored and (names := [metric.name for metric in run.manifest.added_metrics]):
            terminal.warn(f"Texts that are new have no {', '.join(names)} until you call store.add_metric again.")
        on_start()
