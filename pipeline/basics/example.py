import hashlib
from dataclasses import dataclass, field

REFERENCE = "reference"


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
