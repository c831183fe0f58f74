"""The map: `lexical` across, `semantic` up."""

from dataclasses import dataclass

LINE = 0.5  # fixed, never a dataset's median, so that a quadrant means the same everywhere

# The measures that can stand on each axis with the quadrants' names still true, and where their lines start.
COPYING = {"lexical": LINE, "coverage": 0.85}
SUPPORT = {"semantic": LINE, "similarity": 0.8}


@dataclass(frozen=True)
class Quadrant:
    name: str
    meaning: str


# In the order of `quadrant_index`.
QUADRANTS = (
    Quadrant("hallucination", "says what the source does not"),
    Quadrant("misinterpretation", "reuses the source's words for another meaning"),
    Quadrant("abstraction", "says the same in other words"),
    Quadrant("extraction", "quotes the source"),
)
NAMES = tuple(quadrant.name for quadrant in QUADRANTS)


def quadrant_of(lexical: float | None, semantic: float | None) -> str | None:
    return None if lexical is None or semantic is None else NAMES[(lexical >= LINE) + 2 * (semantic >= LINE)]


def quadrant_sql(x: str, y: str, x_line: str, y_line: str) -> str:
    """The index into `QUADRANTS`, from four SQL expressions. A point on a line is on its high side."""
    return f"(({x} >= {x_line})::TINYINT + 2 * ({y} >= {y_line})::TINYINT)"
