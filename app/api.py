"""The Python interface. Imports wait until they are needed, so that `summlens --help` answers at once."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from summlens.store import Store


File = str | PathLike[str]


def score(
    input: Any,
    store: File,
    *,
    preset: str = "default",
    document: str | None = None,
    reference: str | Sequence[str] | None = None,
    summary: str | Sequence[str] | None = None,
    system_column: str | None = None,
    id: str | None = None,
    no_source: bool = False,
    reference_file: File | Sequence[File] | None = None,
    summary_file: Mapping[str, File] | None = None,
    id_file: File | None = None,
    sheet: str | None = None,
    config: str | None = None,
    split: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    sample: int | None = None,
    seed: int = 0,
    language: str | None = None,
    encoder: str | None = None,
    checker: str | None = None,
    spacy_model: str | None = None,
    scheduler: str | None = None,
    rescore: bool = False,
    on_start: Callable[["Store"], object] | None = None,
) -> "Store":
    """Score paths, a DataFrame or a Dataset into a store, or finish an interrupted run.

    The options are those of `summlens score`. `on_start` gets the store as soon as it exists, before its scores do.
    """
    from summlens import startup, terminal
    from summlens.pipeline.reading.options import Reading
    from summlens.pipeline.reading.read import read

    how = Reading(
        document=document,
        references=several(reference),
        summaries=several(summary),
        system_column=system_column,
        id=id,
        no_source=no_source,
        reference_files=[Path(path) for path in several(reference_file)],
        summary_files={name: Path(path) for name, path in (summary_file or {}).items()},
        id_file=Path(id_file) if id_file else None,
        sheet=sheet,
        config=config,
        split=split,
        encoding=encoding,
        limit=limit,
        sample=sample,
        seed=seed,
    )
    with terminal.waiting("Reading"):
        source = read(input, how)
    with terminal.waiting("Waiting for a worker to load" if scheduler else "Loading"), startup.uncollected():
        from summlens.pipeline.executors.cluster import Cluster
        from summlens.pipeline.executors.local import Local
        from summlens.pipeline.run import start

        executor = Cluster(scheduler) if scheduler else Local()
        models = {"encoder": encoder, "checker": checker, "spacy_model": spacy_model}
        run = start(source, Path(store), executor, preset=preset, language=language, rescore=rescore, **models)
        opened = open(store)
    terminal.announce(opened)
    with executor.working() as work:
        if on_start:
            on_start(opened)
        with terminal.progress(opened) as advance:
            run.finish(work, advance)
    return opened


def several(given: Any) -> tuple[Any, ...]:
    """For options that take one value or many."""
    return () if given is None else (given,) if isinstance(given, str | PathLike) else tuple(given)


def open(store: File) -> "Store":
    from summlens.store import Store

    return Store(Path(store))
