import hashlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

REFERENCE = "reference"


class Part(TypedDict):
    """A passage or a turn, as offsets into the source. Its title or speaker stands between `start` and `body`."""

    kind: Literal["passage", "turn"]
    start: int
    body: int
    end: int


def passage_at(parts: Sequence[Part] | None, offset: int) -> int | None:
    """The index of the passage that holds a character of the source. None where the source is not made of passages."""
    if not parts or parts[0]["kind"] != "passage":
        return None
    return bisect_right(parts, offset, key=lambda part: part["start"]) - 1


@dataclass(frozen=True)
class Example:
    """A source with its summaries."""

    row: int
    id: str
    document: str | None
    summaries: dict[str, str | None]  # by system; the first reference is the system `reference`
    references: list[str]
    metadata: dict[str, str | None]
    records: list[str] = field(default_factory=list)  # its rows exactly as they were given: several in long form
    record_numbers: list[int] = field(default_factory=list)  # their places in the input
    flags: dict[str, list[str]] = field(default_factory=dict)  # by system: those found in reading
    summary_metadata: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by system, then by column
    parts: list[Part] = field(default_factory=list)  # empty where the source is one text
    instruction: str | None = None  # what the systems were asked, which is no part of the source
    twin: int | None = None  # an earlier row with the same source, or nearly

    @property
    def size(self) -> tuple[int, int]:
        """The characters of its source, and of its summaries."""
        return len(self.document or ""), sum(len(text or "") for text in self.summaries.values())

    def fingerprint(self, system: str) -> int:
        """Labels and recipes hold this, so it must never change."""
        parts = (self.id, system, self.document or "", self.summaries[system] or "")
        return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:8], signed=True)


@dataclass(frozen=True)
class Metadata:
    """One of the user's own columns."""

    name: str
    numeric: bool
    facet: bool
    per_summary: bool = False  # its values are in `Example.summary_metadata`, as they differ between systems
