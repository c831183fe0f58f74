"""Dask distributed. The workers write their shards to a folder that they share with this machine."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any
from uuid import uuid4

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.running.executor import Work, run_all
from summlens.pipeline.running.shard import Shard, score_shard
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import Description, Settings
from summlens.pipeline.store.manifest import differences

_LOADING = threading.Lock()  # a worker's threads share one scorer


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._run = uuid4().hex  # a model's folder may have changed since a worker's last run

    def load(self, settings: Settings) -> Description:
        """A worker says what it has, so that a laptop can hand its work to GPUs."""
        self._settings = settings
        with self._client() as client:
            description: Description = client.submit(partial(_describe, settings, self._run), pure=False).result()
        return description

    @contextmanager
    def working(self, examples: int) -> Iterator[Work]:
        with self._client() as client:
            executor = client.get_executor(pure=False)

            def at_once() -> int:
                with self._failing_clearly():
                    return 2 + int(sum(client.nthreads().values()))

            def work(shards: Iterable[Shard], advance: Advance) -> None:
                def submit(shard: Shard) -> Future[None]:
                    # In a partial, Dask does not look through the examples for tasks of its own.
                    future: Future[None] = executor.submit(partial(_score, self._settings, self._run, shard))
                    size = sum(map(len, shard.groups))
                    future.add_done_callback(lambda done: done.cancelled() or done.exception() or advance(size))
                    return future

                run_all(submit, shards, at_once)

            yield work

    @contextmanager
    def _client(self) -> Iterator[Any]:
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise SummLensError('--scheduler needs Dask. In the SummLens folder, run: pip install ".[dask]"') from None
        with (
            self._failing_clearly(),
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}),  # a task holds its texts
            Client(self._address, timeout=10, set_as_default=False) as client,
        ):
            yield client

    @contextmanager
    def _failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except SummLensError:
            raise
        except Exception as error:  # a cluster fails in the ways of whatever is under it
            raise SummLensError(
                f"The Dask scheduler at {self._address} failed: {type(error).__name__}: {error}\n"
                "What was finished is kept, and the same command goes on from there."
            ) from error


@lru_cache(2)
def _loaded(settings: Settings, _run: str) -> Scorer:
    return Scorer.from_settings(settings)


def _scorer(settings: Settings, run: str) -> Scorer:
    with _LOADING:
        return _loaded(settings, run)


def _describe(settings: Settings, run: str) -> Description:
    return _scorer(settings, run).description


def _score(settings: Settings, run: str, shard: Shard) -> None:
    if not (shard.folder / MANIFEST).exists():
        raise SummLensError(f"A worker cannot see {shard.folder}. Give -o a folder that all have under one path.")
    scorer = _scorer(settings, run)
    if unlike := differences(scorer.description.signature, shard.signature):
        raise SummLensError(
            f"The workers would score differently ({', '.join(unlike)}). "
            "All need the same SummLens and models, and either all have a GPU or none."
        )
    score_shard(shard, partial(map, scorer.tables))
