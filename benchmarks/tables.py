from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs hold it. Each row is printed as it comes."""
    for row in chain([head, ["---"] * len(head)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print(flush=True)
