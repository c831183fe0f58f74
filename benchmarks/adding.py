"""What adding to a store costs beside scoring everything, in CPU seconds of the command and its workers.

python -m benchmarks.adding EXAMPLES.jsonl [PRESET] [COUNT]

The file needs a `document` and at least six `summary:` columns. It is repeated, with marks, up to COUNT examples.
"""

import json
import os
import shutil
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.commands import seconds_of
from benchmarks.tables import print_table

SYSTEMS = 6


def cpu_seconds(*arguments: object) -> float:
    before = os.times()
    seconds_of(*arguments)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main(path: Path, preset: str, count: int) -> None:
    given = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    *five, sixth = sorted(
        (name for name in given[0] if name.startswith("summary:")), key=lambda n: "reference" not in n
    )[:SYSTEMS]
    rows = [
        {"id": str(i), "document": f"{row['document']} Item {i}."} | {name: row.get(name) for name in (*five, sixth)}
        for i, row in enumerate(islice(cycle(given), count + count // 100))
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def file(name: str, part: list[dict[str, Any]], *columns: str) -> Path:
            lines = (json.dumps({own: row[own] for own in columns or row}) + "\n" for row in part)
            (path := folder / f"{name}.jsonl").write_text("".join(lines), "utf-8")
            return path

        def score(path: Path, *flags: str) -> float:
            return cpu_seconds("score", path, "-o", path.with_suffix(""), "--preset", preset, *flags)

        start_up = score(file("one", rows[:1]))
        whole = score(file("six", rows[:count]))
        score(file("five", rows[:count], "id", "document", *five))
        shutil.copytree(folder / "six", folder / "longer")
        costs = {
            "one example (start-up)": start_up,
            f"{count:,} examples, six systems": whole,
            "add the sixth system to five": cpu_seconds(
                "add", folder / "five", file("sixth", rows[:count], "id", sixth)
            ),
            "add 1% more examples": cpu_seconds("add", folder / "longer", file("more", rows[count:])),
            "`--rescore`, nothing changed": score(folder / "six.jsonl", "--rescore"),
        }
    table = [[name, f"{own:.1f}", f"{(own - start_up) / (whole - start_up):.1%}"] for name, own in costs.items()]
    print_table(["work", "CPU seconds", "share of the whole run, beyond start-up"], table)


if __name__ == "__main__":
    source, preset, count = [*sys.argv[1:], *["lexical", "3000"][len(sys.argv) - 2 :]]
    main(Path(source), preset, int(count))
