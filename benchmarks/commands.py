"""Runs `summlens` as a user would."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil


def _command(arguments: tuple[object, ...]) -> list[str]:
    return [sys.executable, "-m", "summlens", *map(str, arguments)]


def seconds_of(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run(_command(arguments), check=True, capture_output=True)
    return time.perf_counter() - started


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command and its workers together, with shared pages counted once (PSS)."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(_command(arguments), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(own.memory_full_info().pss for own in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(log.read().decode())
    return time.perf_counter() - started, peak / 1e6


def cells(seconds: float, megabytes: float) -> list[str]:
    return [f"{seconds:,.1f}", f"{megabytes:,.0f}"]
