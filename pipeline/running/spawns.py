"""Worker processes for systems that cannot fork. Each loads a scorer of its own, which is only worth it without models.

`multiprocessing` would import the user's main script again in each, and so run one that lacks a guard for ever.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import IO, Any

from summlens.pipeline.running.forks import Score, ask
from summlens.pipeline.running.shard import Group
from summlens.pipeline.scoring.rows import Tables
from summlens.pipeline.scoring.settings import Settings

_HEAD_START = 500_000  # characters that are scored here before any worker is started: a small run needs none


class Pipe:
    def __init__(self, reading: IO[bytes], writing: IO[bytes]) -> None:
        self._reading, self._writing = reading, writing

    def send(self, message: Any) -> None:
        pickle.dump(message, self._writing, pickle.HIGHEST_PROTOCOL)
        self._writing.flush()

    def recv(self) -> Any:
        try:
            return pickle.load(self._reading)
        except pickle.UnpicklingError as error:  # its sender was killed partway
            raise EOFError from error


@contextmanager
def spawned(settings: Settings, score_here: Score, count: int) -> Iterator[Score]:
    """As `forked`. This process does the scoring until the first worker is ready."""
    idle: SimpleQueue[Pipe | None] = SimpleQueue()  # None is this process
    idle.put(None)
    workers: list[subprocess.Popen[bytes]] = []
    has_worker, is_over, starting = threading.Event(), threading.Event(), threading.Lock()
    characters = 0

    def start_worker() -> None:
        with suppress(EOFError, OSError):  # the run goes on without it
            with starting:
                if is_over.is_set():
                    return
                command = [sys.executable, "-P", "-m", "summlens.worker"]
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
                worker = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
                )
                workers.append(worker)
            assert worker.stdin and worker.stdout
            pipe = Pipe(worker.stdout, worker.stdin)
            pipe.send(settings)
            pipe.recv()
            has_worker.set()
            idle.put(pipe)

    def score(group: Group) -> list[Tables]:
        nonlocal characters
        pipe = idle.get()
        try:
            if pipe:
                tables: list[Tables] = ask(pipe, group)
                return tables
            before, characters = characters, characters + sum(sum(example.size) for example in group)
            for _ in range(count if before <= _HEAD_START < characters else 0):
                threading.Thread(target=start_worker, daemon=True).start()
            return score_here(group)
        finally:
            if pipe or not has_worker.is_set():
                idle.put(pipe)

    try:
        yield score
    finally:
        with starting:
            is_over.set()
        for worker in workers:
            worker.kill()  # it writes nothing, so nothing is lost
            worker.wait()
