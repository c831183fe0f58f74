from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from summlens.pipeline.errors import SummLensError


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
    notes: list[str] = field(default_factory=list)  # what the user should hear, likewise

    limit: int | None = None
    sample: int | None = None
    seed: int = 0

    @property
    def side_files(self) -> list[Path]:
        return [*self.reference_files, *self.summary_files.values(), *filter(None, [self.id_file])]

    @property
    def named_columns(self) -> list[str]:
        return [
            name for name in (self.document, *self.references, *self.summaries, self.system_column, self.id) if name
        ]


def chosen(path: Path, kind: str, flag: str, names: list[str], wanted: str | None) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    problem = f"no {kind} {wanted!r}" if wanted else f"more than one {kind} of examples"
    raise SummLensError(f"{path} has {problem}. Name one with {flag}: {', '.join(names)}.")
