"""Worker processes that are forked from a loaded scorer: they start at once, and share the models' memory.

Each has a pipe of its own, which closes if it dies. `ProcessPoolExecutor` has one for all, and waits for ever for the
rest of an answer whose sender was killed.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Protocol

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.running.shard import Group
from summlens.pipeline.scoring.rows import Tables

Score = Callable[[Group], list[Tables]]


class Channel(Protocol):
    def send(self, message: Any, /) -> None: ...

    def recv(self) -> Any: ...


def can_fork() -> bool:
    """Only Linux forks safely, and a daemon may have no children."""
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


@contextmanager
def forked[Task, Answer](score: Callable[[Task], Answer], count: int) -> Iterator[Callable[[Task], Answer]]:
    """Gives a function that runs `score` in whichever worker is idle. Call it from a thread for each worker."""
    idle: SimpleQueue[Connection] = SimpleQueue()

    def score_in_worker(task: Task) -> Answer:
        pipe = idle.get()
        try:
            answer: Answer = ask(pipe, task)
            return answer
        finally:
            idle.put(pipe)

    with ExitStack() as ending:
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            worker = multiprocessing.get_context("fork").Process(target=_work, args=(score, theirs), daemon=True)
            with theirs:
                worker.start()
            ending.callback(worker.join)
            ending.callback(worker.kill)  # it writes nothing, so nothing is lost
            idle.put(ours)
        yield score_in_worker


def ask(pipe: Channel, task: object) -> Any:
    try:
        pipe.send(task)
        answer = pipe.recv()
    except EOFError, OSError:
        raise SummLensError(
            "A worker was killed, most likely for lack of memory.\n"
            "What was finished is kept, and the same command goes on from there."
        ) from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _work[Task, Answer](score: Callable[[Task], Answer], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    serve(score, pipe)


def serve[Task, Answer](score: Callable[[Task], Answer], pipe: Channel) -> None:
    gc.freeze()  # or collecting would go through all that was imported, and copy every page that is shared
    gc.set_threshold(50_000)
    while True:
        pipe.send(_answer(score, pipe.recv()))


def _answer[Task, Answer](score: Callable[[Task], Answer], task: Task) -> Answer | Exception:
    try:
        return score(task)
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return error


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
