"""Times the reader on the same texts in flat and in nested files: python -m benchmarks.reading [ROWS]"""

import json
import random
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.read import read

SHAPES: dict[str, Callable[[str, str], dict[str, Any]]] = {
    "flat": lambda text, summary: {"document": text, "prediction": summary, "lang": "en", "ms": len(text)},
    "nested": lambda text, summary: {
        "input": {"text": text, "lang": "en"},
        "responses": [{"model": "a", "response": summary, "ms": len(text)}],
    },
    "chat": lambda text, summary: {
        "messages": [
            {"role": "user", "content": f"Summarise this:\n\n{text}"},
            {"role": "assistant", "content": summary},
        ],
        "meta": {"lang": "en", "ms": len(text)},
    },
}


def write(path: Path, shape: str, rows: int) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices("aeiklmnorstu", k=5)) for _ in range(5000)]
    with path.open("w", encoding="utf-8") as file:
        for _ in range(rows):
            own = chance.choices(words, k=60)
            file.write(json.dumps(SHAPES[shape](" ".join(own) + ".", " ".join(own[:12]) + ".")) + "\n")


def measure(path: Path) -> tuple[float, float]:
    """CPU seconds, and the megabytes by which the peak of memory rose."""
    peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    read(path, Reading())
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak) / 1024


def main(rows: int) -> None:
    print("| file | MB | CPU seconds | memory, MB |\n| --- | --- | --- | --- |")
    for shape in SHAPES:
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            write(path := Path(folder) / "rows.jsonl", shape, rows)
            seconds, memory = pool.submit(measure, path).result()
            print(f"| {shape} | {path.stat().st_size / 1e6:.0f} | {seconds:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200_000)
