import subprocess
import sys
import time

# A child reports its parent's peak memory if that was higher, so a small process stands in between.
_GO_BETWEEN = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(*arguments: object) -> tuple[str, str]:
    """The seconds and the peak megabytes of one `summlens` command, on Linux."""
    started = time.perf_counter()
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, "-m", "summlens", *map(str, arguments)]
    kilobytes = int(subprocess.check_output(command))
    return f"{time.perf_counter() - started:.1f}", f"{kilobytes / 1024:,.0f}"
