"""A worker for each core of this machine."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import pyarrow as pa
from threadpoolctl import threadpool_limits

from summlens.pipeline.basics.cores import cores
from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.running.executor import Work, run_all
from summlens.pipeline.running.forks import Score, can_fork, forked
from summlens.pipeline.running.shard import Group, Shard, score_shard
from summlens.pipeline.running.spawns import spawned
from summlens.pipeline.scoring.rows import Tables
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import Description, Settings

_MAX_PROCESSES = 32  # beyond this, they wait for the one that reads and writes
_SHARDS_AT_ONCE = 2  # the workers start on the next while one is written


class Local:
    def load(self, settings: Settings) -> Description:
        self._settings = settings
        self._scorer = Scorer.from_settings(settings)
        return self._scorer.description

    @contextmanager
    def working(self, examples: int) -> Iterator[Work]:
        """Forks now, before a progress bar or a server has threads, or the store a lock."""
        count, workers = self._workers(examples)
        with (
            threadpool_limits(1),
            ThreadPoolExecutor(_SHARDS_AT_ONCE) as writers,
            ThreadPoolExecutor(count) as pool,
            workers as score,
        ):

            def score_groups(groups: list[Group], advance: Advance) -> Iterator[list[Tables]]:
                for group, tables in zip(groups, pool.map(score, groups), strict=True):
                    advance(len(group))
                    yield tables

            def work(shards: Iterable[Shard], advance: Advance) -> None:
                spread = partial(score_groups, advance=advance)
                run_all(lambda shard: writers.submit(score_shard, shard, spread), shards, lambda: _SHARDS_AT_ONCE)

            try:
                yield work
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def _workers(self, examples: int) -> tuple[int, AbstractContextManager[Score]]:
        scorer = self._scorer
        if examples == 1:
            return 1, nullcontext(scorer.tables)
        count = min(cores(), examples, _MAX_PROCESSES)
        if not can_fork() and not scorer.models and count > 1:
            return count, spawned(self._settings, scorer.tables, count)
        if scorer.description.on_gpu or not can_fork():  # a GPU's state does not survive a fork
            return scorer.threads, nullcontext(scorer.tables)
        pa.array([])  # the first one imports pandas
        if scorer.models:
            scorer.models.load()  # one copy for all
        return count, forked(scorer.tables, count)
