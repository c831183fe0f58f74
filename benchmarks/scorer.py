"""How quick `Scorer` is: a warm call, and `score_many` beside a store's run. Run it on an idle machine.

python -m benchmarks.scorer DATA/plain/xsum_llms.jsonl
"""

import json
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

import summlens
from benchmarks.tables import print_table

_CALLS = 50


def main(examples: Path, system: str = "gpt4", documents: int = 300, presets: str = "fast,default") -> None:
    with examples.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in islice(lines, documents)]
    pairs = [(row["document"], row[f"summary:{system}"]) for row in rows]
    head = ["preset", "warm call, median ms", "90th percentile", "score_many, s", "a store's run, s", "ratio"]
    print_table(head, [_measure(preset, pairs) for preset in presets.split(",")])


def _measure(preset: str, pairs: list[tuple[str, str]]) -> list[str]:
    """Both of the long runs load their models, and neither imports or converts anything."""
    scorer = summlens.Scorer(preset)
    _, *calls = [1000 * _seconds(partial(scorer.score, *pair)) for pair in pairs[: _CALLS + 1]]
    sources, summaries = zip(*pairs, strict=True)
    many = _seconds(lambda: summlens.Scorer(preset).score_many(sources, summaries))
    with TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        lines = (json.dumps({"document": source, "summary:model": summary}) + "\n" for source, summary in pairs)
        path.write_text("".join(lines), encoding="utf-8")
        summlens.score(path, Path(folder, "warm"), preset="lexical", limit=1)
        run = _seconds(lambda: summlens.score(path, Path(folder, "store"), preset=preset))
    milliseconds = [f"{value:.0f}" for value in np.percentile(calls, [50, 90])]
    return [preset, *milliseconds, f"{many:.1f}", f"{run:.1f}", f"{many / run:.2f}"]


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
