"""`--preset lexical` on 20,000 and on 200,000 examples: time, memory and size. Prints Markdown.

    python -m benchmarks.scale EXAMPLES.jsonl FOLDER

The inputs and stores stay in FOLDER, for `benchmarks.page`. An input is made of copies of EXAMPLES. So that no cache
is flattered, each copy shuffles the lines of its sources and respells a fifth of the rare words, in sources and
summaries alike: the vocabulary then grows to more than a real dataset's.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from string import ascii_lowercase

from benchmarks.commands import cells, measure
from benchmarks.tables import print_table

SIZES = (20_000, 200_000)
_WORD = re.compile(r"([^\W\d_]{4,})")


def copies(rows: Sequence[dict[str, str]]) -> Iterator[dict[str, str]]:
    split = [{name: _WORD.split(text) for name, text in row.items() if name != "id"} for row in rows]
    spread = Counter(word for row in split for word in {word for parts in row.values() for word in parts[1::2]})
    rare = sorted(word for word, examples in spread.items() if examples < 3)
    for copy in count():
        chance = random.Random(copy)
        new = {w: w[:-3] + "".join(chance.choices(ascii_lowercase, k=3)) for w in chance.sample(rare, len(rare) // 5)}
        for i, row in enumerate(split):
            texts = {name: "".join(map(new.get, parts, parts, strict=True)) for name, parts in row.items()}
            lines = texts["document"].split("\n")
            yield {"id": f"{copy}-{i}", **texts, "document": "\n".join(chance.sample(lines, len(lines)))}


def main(path: Path, folder: Path) -> None:
    with path.open(encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    folder.mkdir(parents=True)
    table = []
    for size in SIZES:
        source, store = folder / f"{size}.jsonl", folder / str(size)
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in islice(copies(rows), size))
        seconds, megabytes = measure("score", source, "-o", store, "--preset", "lexical")
        sizes = source.stat().st_size, sum(own.stat().st_size for own in store.rglob("*.*"))
        table.append(
            [f"{size:,}", f"{size / seconds:.0f}", *cells(seconds, megabytes), *(f"{n / 1e6:,.0f}" for n in sizes)]
        )
    print_table(["examples", "a second", "seconds", "peak MB", "input MB", "store MB"], table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
