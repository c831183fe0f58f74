from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, as_completed, wait
from contextlib import AbstractContextManager
from typing import Protocol

from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.running.shard import Shard
from summlens.pipeline.scoring.settings import Description, Settings

Work = Callable[[Iterable[Shard], Advance], None]


class Executor(Protocol):
    def load(self, settings: Settings) -> Description:
        """Loads the models where they will run."""

    def working(self, examples: int) -> AbstractContextManager[Work]:
        """Starts the workers for so many examples, and stops them."""


def run_all(submit: Callable[[Shard], Future[None]], shards: Iterable[Shard], at_once: Callable[[], int]) -> None:
    """Only so many shards are in memory at a time. The first failure is raised."""
    running: set[Future[None]] = set()
    for shard in shards:
        while len(running) >= at_once():
            done, running = wait(running, return_when=FIRST_COMPLETED)
            for future in done:
                future.result()
        running.add(submit(shard))
    for future in as_completed(running):
        future.result()
