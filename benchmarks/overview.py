"""How long the server takes over each part of the Overview page. Prints Markdown.

python -m benchmarks.overview STORE
"""

import sys
import time

import summlens
from benchmarks.tables import print_table
from summlens.dashboard.overview import abstractiveness, sentences, slices
from summlens.dashboard.view import parse_view

PARTS = {"sentences": sentences, "charts": abstractiveness, "where the trouble is": slices}


def main(path: str) -> None:
    store = summlens.open(path)
    store.queries.index.refresh()
    table = []
    for name, part in PARTS.items():
        cells = [name]
        for state in ({}, {"ranges": {"summary_words": (5, None)}}):
            wall, cpu = time.perf_counter(), time.process_time()
            part.render(parse_view(state, store.manifest), store.queries)
            cells += [f"{time.perf_counter() - wall:.2f}", f"{time.process_time() - cpu:.2f}"]
        table.append(cells)
    print_table(["part", "first visit, s", "CPU s", "after a filter, s", "CPU s"], table)


if __name__ == "__main__":
    main(sys.argv[1])
