"""The scoring that the browser starts: one run at a time, in a process of its own."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from summlens.dashboard.start.plan import Order, plan_for
from summlens.dashboard.start.workspace import Workspace, is_store
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import drafted
from summlens.pipeline.running.job import Job, Status
from summlens.pipeline.store.folder import is_being_written
from summlens.pipeline.store.reader import StoreReader


@dataclass(frozen=True)
class Scoring:
    """How a store's scoring stands. `elsewhere` is a run that this server did not start."""

    state: Literal["finished", "running", "elsewhere", "idle"]
    done: int
    total: int  # none while a run reads its input and loads its models
    is_addition: bool = False
    failure: str = ""
    can_go_on: bool = False


def scoring_of(store: StoreReader) -> Scoring:
    """From the disk alone."""
    done, total = store.examples_done(), store.manifest.examples
    return Scoring(
        "finished" if done == total else "elsewhere" if is_being_written(store.folder) else "idle", done, total
    )


class Runs:
    """An order is kept in a hidden file until it is carried out, so that it can go on after a restart."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, order: Order) -> None:
        plan = plan_for(order, self.workspace)
        if plan.preview.problem:
            raise SummLensError(plan.preview.problem)
        with self._lock:
            if busy := [name for name, job in self._jobs.items() if job.status().state == "running"]:
                raise SummLensError(f"{busy[0] or 'This store'} is being scored. Wait for it, or stop it first.")
            earlier = self._order(order.store)
            with self.workspace.writing(), drafted(self._order_file(order.store)) as draft:
                draft.write_text(order.model_dump_json(), encoding="utf-8")
            self._jobs[order.store] = job = Job(plan.arguments())
        threading.Thread(target=self._clear_up, args=[job, order, earlier], daemon=True).start()

    def _clear_up(self, job: Job, order: Order, earlier: Order | None) -> None:
        """An order that was refused leaves things as they were."""
        status = job.wait()
        was_refused = status.state == "failed" and not status.total
        with self._lock:
            file = self._order_file(order.store)
            if self._jobs[order.store] is not job:
                return
            if was_refused and earlier:
                with drafted(file) as draft:
                    draft.write_text(earlier.model_dump_json(), encoding="utf-8")
            elif was_refused or status.state == "finished" or not is_store(self.workspace.folder / order.store):
                file.unlink(missing_ok=True)

    def stop(self, name: str) -> None:
        if job := self._jobs.get(name):
            job.stop()

    def go_on(self, name: str) -> None:
        if not (order := self._order(name)):
            raise SummLensError("Run the command that began this store again: it goes on from here.")
        self.start(order)

    def forget(self, name: str) -> None:
        with self.workspace.writing():
            self._order_file(name).unlink(missing_ok=True)

    def status(self, name: str) -> Status | None:
        return job.status() if (job := self._jobs.get(name)) else None

    def scoring(self, name: str, store: StoreReader) -> Scoring:
        status, order = self.status(name), self._order(name)  # before the disk, or a run that just ends looks idle
        on_disk, is_addition = scoring_of(store), bool(order and order.is_addition)
        if status and status.state == "running":
            return Scoring("running", status.done, status.total, is_addition)
        has_ended = (status and status.state == "finished") or (on_disk.state == "finished" and not is_addition)
        if not order or has_ended or on_disk.state == "elsewhere":
            return on_disk
        return Scoring("idle", on_disk.done, on_disk.total, is_addition, status.message if status else "", True)

    def _order_file(self, name: str) -> Path:
        return self.workspace.folder / f".{name}.order.json"

    def _order(self, name: str) -> Order | None:
        try:
            order = Order.model_validate_json(self._order_file(name).read_bytes())
        except OSError, ValidationError:
            return None
        return order if order.store == name else None
