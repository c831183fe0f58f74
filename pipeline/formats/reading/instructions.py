from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError

# For a source column: some records of each earlier input that has it, whose prompts show their instruction.
EarlierRecords = Callable[[str], Iterable[list[str]]]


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
    by_names: Callable[[Reading, list[str]], Reading] | None = None  # amends these once the columns are known
    earlier: EarlierRecords | None = None

    reference_files: Sequence[Path] = ()
    summary_files: Mapping[str, Path] = field(default_factory=dict)
    id_file: Path | None = None

    sheet: str | None = None
    config: str | None = None
    split: str | None = None
    encoding: str | None = None
    detected: dict[Path, str] = field(default_factory=dict)  # each file's encoding, filled in as it is read
    notes: list[str] = field(default_factory=list)  # what the user should hear, likewise
    heeded: set[str] = field(default_factory=set)  # the flags that chose a part of the input, likewise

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


def refuse_unheeded(name: str, how: Reading) -> None:
    """Or all of an input would be scored in place of the part that was asked for."""
    for kind, wanted in {"split": how.split, "config": how.config, "sheet": how.sheet}.items():
        if wanted and f"--{kind}" not in how.heeded:
            raise SummLensError(
                f"{name} has no {kind}s, so --{kind} {wanted} chooses nothing.\n"
                f"Leave it out to read every row, or save the rows that you want in a file of their own."
            )


def chosen(path: Path, kind: str, flag: str, names: list[str], wanted: str | None, how: Reading) -> str:
    how.heeded.add(flag)
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    problem = f"no {kind} {wanted!r}" if wanted else f"more than one {kind} of examples"
    raise SummLensError(f"{path} has {problem}. Name one with {flag}: {', '.join(names)}.")
