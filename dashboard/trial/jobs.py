"""Slow work, off the server's own threads, so that the other pages never wait for a model."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.shapes import Json

_PATIENCE = 0.7  # seconds for which a request waits
_MAX_JOBS = 8


class Jobs:
    """One at a time. A browser that is told to wait asks again, and meets the same job."""

    def __init__(self) -> None:
        self.doing = ""  # the running job says here what it is at
        self._jobs: dict[Hashable, Future[Json]] = {}
        self._books, self._turn = threading.Lock(), threading.Lock()

    def answer(self, request: Hashable, work: Callable[[], Json]) -> Json:
        with self._books:
            job = self._jobs.get(request) or self._start(request, work)
        if not wait([job], _PATIENCE).done:
            return {"waiting": self.doing if job.running() else "Waiting for another text"}
        with self._books:
            self._jobs.pop(request, None)
        return job.result()

    def _start(self, request: Hashable, work: Callable[[], Json]) -> Future[Json]:
        if len(self._jobs) >= _MAX_JOBS:  # some were never asked for again
            self._jobs = {own: job for own, job in self._jobs.items() if not job.done()}
        if len(self._jobs) >= _MAX_JOBS:
            raise SummLensError("Too many texts are waiting for the models. Try again in a moment.")
        job = self._jobs[request] = Future()

        def run() -> None:
            with self._turn:
                job.set_running_or_notify_cancel()
                try:
                    job.set_result(work())
                except Exception as error:
                    job.set_exception(error)

        threading.Thread(target=run, daemon=True).start()  # unlike a pool's thread, it does not hold up Ctrl-C
        return job
