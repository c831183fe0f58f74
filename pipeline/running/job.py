"""A run in a process of its own, for a server: one with threads cannot safely fork, nor stop a thread."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

_WATCHED = "SUMMLENS_WATCHED"  # set for the child, which then tells its parent how it fares
_MARK = "\x1esummlens "
_PATIENCE = 5  # seconds for a child to clear up, before it is killed


@dataclass(frozen=True)
class Status:
    state: Literal["running", "finished", "stopped", "failed"] = "running"
    done: int = 0
    total: int = 0  # none while the input is read and the models are loaded
    message: str = ""  # why it failed


def tell_watcher(**news: Any) -> None:
    """In the child: fields of `Status`."""
    if _WATCHED in os.environ:
        with suppress(BrokenPipeError):
            os.write(sys.stderr.fileno(), f"{_MARK}{json.dumps(news)}\n".encode())


class Job:
    """Starts `summlens` with these arguments at once. It is stopped when this process exits."""

    def __init__(self, arguments: Sequence[str | os.PathLike[str]]) -> None:
        self._status, self._is_stopped = Status(), False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "summlens", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {_WATCHED: "1", "PYTHONIOENCODING": "utf-8"},
        )
        atexit.register(self.stop)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def status(self) -> Status:
        return self._status

    def wait(self, timeout: float | None = None) -> Status:
        self._listener.join(timeout)
        return self._status

    def stop(self) -> Status:
        """What was finished is kept, and the same arguments go on from there."""
        self._is_stopped = True
        self._process.terminate()
        if self.wait(_PATIENCE).state == "running":
            self._process.kill()
        return self.wait()

    def _listen(self) -> None:
        last_words = ""
        with self._process as process:
            for line in process.stderr or ():
                if _MARK in line:
                    self._status = replace(self._status, **json.loads(line.partition(_MARK)[2]))
                else:
                    last_words = line.strip() or last_words
        atexit.unregister(self.stop)
        if process.returncode == 0:
            self._status = replace(self._status, state="finished")
        elif self._is_stopped:
            self._status = replace(self._status, state="stopped")
        else:
            killed = "The run was killed, most likely for lack of memory."
            message = self._status.message or (killed if process.returncode < 0 else last_words)
            self._status = replace(self._status, state="failed", message=message)
