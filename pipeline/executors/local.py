"""A worker for each core of this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial

import pandas  # noqa: F401  (Arrow would import it in every worker)
from joblib import cpu_count  # unlike os.cpu_count, it knows a container's limit
from threadpoolctl import threadpool_limits

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.executors.executor import Advance, Work, run_all
from summlens.pipeline.scorer import Description, Scorer, Settings
from summlens.pipeline.shard import Group, Shard, score_group, score_shard
from summlens.pipeline.store.tables import Tables
from summlens.pipeline.text.language import identifier

_MAX_PROCESSES = 32  # beyond this, they wait for the one that reads and writes
_MAX_THREADS = 8  # beyond this, they wait for the interpreter
_SHARDS_AT_ONCE = 2  # the workers start on the next while one is written

_inherited: Scorer  # in a worker process


class Local:
    def load(self, settings: Settings) -> Description:
        self._scorer = Scorer(settings)
        return self._scorer.description

    @contextmanager
    def working(self) -> Iterator[Work]:
        with threadpool_limits(1), ThreadPoolExecutor(_SHARDS_AT_ONCE) as writers:
            pool, score = self._workers()

            def score_groups(groups: list[Group], advance: Advance) -> Iterator[list[Tables]]:
                for group, tables in zip(groups, pool.map(score, groups), strict=True):
                    advance(len(group))
                    yield tables

            def work(shards: Iterable[Shard], advance: Advance) -> None:
                spread = partial(score_groups, advance=advance)
                run_all(lambda shard: writers.submit(score_shard, shard, spread), shards, lambda: _SHARDS_AT_ONCE)

            try:
                yield work
            except BrokenProcessPool:
                raise SummLensError(
                    "A worker was killed, most likely for lack of memory.\n"
                    "What was finished is kept, and the same command goes on from there."
                ) from None
            finally:
                pool.shutdown(cancel_futures=True)

    def _workers(self) -> tuple[Executor, Callable[[Group], list[Tables]]]:
        """Forked workers start at once and share the models' memory. But only Linux forks safely, and no GPU does."""
        scorer = self._scorer
        if scorer.description.on_gpu or not _can_fork():
            threads = min(cpu_count(), _MAX_THREADS) if scorer.models else 1
            return ThreadPoolExecutor(threads), partial(score_group, scorer)
        if scorer.models:
            identifier().result()  # the thread that loads it would not be there in a worker
        fork = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(cpu_count(), _MAX_PROCESSES), fork, _become_worker, (scorer,))
        pool.submit(int).result()  # forks now, before a progress bar or a server has threads, or the store a lock
        return pool, _score_inherited


def _can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def _become_worker(scorer: Scorer) -> None:
    global _inherited
    _inherited = scorer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.freeze()  # or collecting would copy every page that is shared
    gc.set_threshold(50_000)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score_inherited(group: Group) -> list[Tables]:
    return score_group(_inherited, group)
