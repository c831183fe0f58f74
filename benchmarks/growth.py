"""Time and memory of `summlens score` as one thing grows tenfold, twice. Prints Markdown.

python -m benchmarks.growth EXAMPLES.jsonl
"""

import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.commands import cells, measure
from benchmarks.labelled import read_documents
from benchmarks.tables import print_table

EXAMPLES = 6
GROWING = {"source": (1, 0, 0), "summary": (0, 1, 0), "systems": (0, 0, 1)}


def main(path: Path) -> None:
    documents = list(read_documents(path, unlabelled=True))
    rows = []
    for name, power in [("nothing", 0), *((name, power) for name in GROWING for power in (1, 2))]:
        sources, summaries, systems = (10 ** (power * grows) for grows in GROWING.get(name, (0, 0, 0)))
        texts, outputs = cycle(d.text for d in documents), cycle(s.summary for d in documents for s in d.summaries)
        with tempfile.TemporaryDirectory() as scratch:
            with (source := Path(scratch) / "in.jsonl").open("w") as file:
                for _ in range(EXAMPLES):
                    own = {f"summary:{i}": "\n".join(islice(outputs, summaries)) for i in range(systems)}
                    print(json.dumps({"document": "\n".join(islice(texts, sources)), **own}), file=file)
            rows.append([name, f"{10**power}×", *cells(*measure("score", source, "-o", Path(scratch) / "store"))])
    print_table(["what grows", "size", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
