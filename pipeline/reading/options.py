from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Reading:
    """How to read an input. What is left out is recognised."""

    document: str | None = None
    references: Sequence[str] = ()
    summaries: Sequence[str] = ()
    system_column: str | None = None
    id: str | None = None
    no_source: bool = False
    needs_summaries: bool = True

    reference_files: Sequence[Path] = ()
    summary_files: Mapping[str, Path] = field(default_factory=dict)
    id_file: Path | None = None

    sheet: str | None = None
    config: str | None = None
    split: str | None = None
    encoding: str | None = None
    detected: dict[Path, str] = field(default_factory=dict)  # each file's encoding, filled in as it is read

    limit: int | None = None
    sample: int | None = None
    seed: int = 0

    @property
    def named_columns(self) -> list[str]:
        return [
            name for name in (self.document, *self.references, *self.summaries, self.system_column, self.id) if name
        ]
