from dataclasses import dataclass

REFERENCE = "reference"


@dataclass(frozen=True)
class Example:
    """One row of the input."""

    row: int
    id: str
    document: str | None
    summaries: dict[str, str | None]  # by system; the first reference is the system `reference`
    references: list[str]
    metadata: dict[str, str | None]
    record: str  # the row exactly as it was given


@dataclass(frozen=True)
class Metadata:
    """One of the user's own columns."""

    name: str
    numeric: bool
    facet: bool
