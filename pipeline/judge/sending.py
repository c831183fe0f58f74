"""Sending a plan's requests side by side, and saving each answer as it comes."""

import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.progress import Advance
from summlens.pipeline.judge.endpoint import NO_ANSWER, Endpoint, Reply
from summlens.pipeline.judge.plan import Requests
from summlens.pipeline.judge.prompt import PROMPT
from summlens.pipeline.store.verdicts import Claims, Verdict

_SILENCES = 10  # requests in a row without an answer, after which the server is given up on


@dataclass(frozen=True)
class Judged:
    """The last four count what earlier runs found of these summaries too, and are empty in a dry run."""

    summaries: int
    requests: int
    tokens: int  # in and out, roughly
    faithful: dict[str, int] = field(default_factory=dict)  # by system
    unfaithful: dict[str, int] = field(default_factory=dict)
    not_judged: dict[str, int] = field(default_factory=dict)  # by cause
    misquoted: int = 0  # claims whose quotation is not in the source


@contextmanager
def judging(folder: Path) -> Iterator[None]:
    """Two runs at once would pay for the same requests."""
    lock = FileLock(folder / ".judging.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SummLensError(f"Another run is judging {folder}. Wait for it.") from None
    except OSError as error:
        raise SummLensError(f"The store {folder} cannot be written: {error.strerror or error}.") from error
    try:
        yield
    finally:
        lock.release()


class Sending:
    def __init__(self, queries: Queries, plan: Requests, model: str) -> None:
        self._verdicts, self._plan, self._model = queries.verdicts, plan, model
        self._keys = {system: queries.verdicts.keys(system, rows) for system, rows in plan.rows.items()}
        self._silences = 0
        self._lock = threading.Lock()
        self.details: dict[str, str] = {}  # by fault: what the server said last

    def record_draw(self) -> None:
        for system, rows in self._plan.rows.items():
            self._verdicts.draw(system, rows, "judge")

    def reuse_answers(self) -> None:
        table, answered = self._verdicts.table, self._plan.answered
        claims = table.claims(rowid for rowid, _ in answered.values()) if answered else {}
        standing = {system: self._verdicts.of(system) for system in self._keys}
        table.add(
            (self._keys[system][row], system, verdict, claims[rowid])
            for request, (rowid, verdict) in answered.items()
            for row, system in self._plan.summaries[request]
            if standing[system].get(row) != verdict
        )

    def send(self, endpoint: Endpoint, workers: int, advance: Advance) -> None:
        """However it ends, the requests that are under way are waited for and saved."""
        waiting = iter(self._plan.questions.items())

        def work() -> None:
            while True:
                with self._lock:
                    request, question = next(waiting, ("", None))
                if question is None or (reply := endpoint.ask(question)) is None:
                    return
                with self._lock:
                    self._save(request, reply)
                    advance(1)

        with ThreadPoolExecutor(workers) as pool:
            try:
                running = [pool.submit(work) for _ in range(workers)]
                wait(running, return_when=FIRST_EXCEPTION)
            finally:
                endpoint.stopped.set()
        for worker in running:
            worker.result()

    def _save(self, request: str, reply: Reply) -> None:
        claims: Claims = reply.claims or []
        faithful = all(claim["verdict"] == "supported" for claim in claims) if claims else None
        verdict = Verdict(faithful, self._model, PROMPT, reply.fault, request if reply.is_paid else None)
        self._verdicts.table.add(
            (self._keys[system][row], system, verdict, claims) for row, system in self._plan.summaries[request]
        )
        if reply.fault and reply.detail:
            self.details[reply.fault] = reply.detail
        self._silences = self._silences + 1 if reply.fault == NO_ANSWER else 0
        if self._silences >= _SILENCES:
            raise SummLensError(
                f"{_SILENCES} requests in a row got no answer. The last: {reply.detail}\n"
                "What was judged is kept, and the same command goes on from there."
            )


def outcome(queries: Queries, plan: Requests, model: str, planned: Judged) -> Judged:
    counts = {answer: dict.fromkeys(plan.rows, 0) for answer in (True, False)}
    faults, misquoted = Counter[str](), 0
    for system, rows in plan.rows.items():
        verdicts, claims = queries.verdicts.of(system), queries.verdicts.claims_of(system)
        for row in rows:
            verdict = verdicts[row]
            if verdict.faithful is None or verdict.model != model:
                faults[verdict.fault or "an earlier judge's verdict stands"] += 1
            else:
                counts[verdict.faithful][system] += 1
                misquoted += sum(bool(claim["quotation"]) and not claim["found"] for claim in claims[row])
    return Judged(
        planned.summaries, planned.requests, planned.tokens, counts[True], counts[False], dict(faults), misquoted
    )
