"""The Python interface. Imports wait until they are needed, so that `summlens --help` answers at once."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from summlens.store import Store


def score(
    input: str | PathLike[str],
    store: str | PathLike[str],
    *,
    preset: str = "default",
    limit: int | None = None,
    document: str | None = None,
    reference: str | None = None,
    summary: str | Sequence[str] = (),
    id: str | None = None,
    language: str | None = None,
    encoder: str | None = None,
    checker: str | None = None,
    spacy_model: str | None = None,
    rescore: bool = False,
    on_start: Callable[["Store"], object] | None = None,
) -> "Store":
    """Score a file into a store, or finish an interrupted run. The options are those of `summlens score`.

    `on_start` gets the store as soon as it exists, before its scores do.
    """
    from summlens import terminal
    from summlens.pipeline.read import read

    summaries = [summary] if isinstance(summary, str) else summary
    source = read(Path(input), document=document, reference=reference, summaries=summaries, id=id, limit=limit)

    with terminal.waiting("Loading"):
        from summlens.pipeline.run import start

        models = {"encoder": encoder, "checker": checker, "spacy_model": spacy_model}
        run = start(source, Path(store), preset=preset, language=language, rescore=rescore, **models)
    opened = open(store)
    terminal.announce(opened)
    if on_start:
        on_start(opened)
    with terminal.progress(opened) as advance:
        run.finish(advance)
    return opened


def open(store: str | PathLike[str]) -> "Store":
    from summlens.store import Store

    return Store(Path(store))
