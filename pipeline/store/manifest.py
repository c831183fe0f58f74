"""What a store holds, and how it was made."""

import json
from bisect import bisect_right
from dataclasses import asdict, dataclass
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Metadata
from summlens.pipeline.basics.files import MANIFEST, drafted

FORMAT = 1
TABLES = ("examples", "alignments", "scores")  # in the order of writing


@dataclass(frozen=True)
class Manifest:
    name: str
    input: str  # a fingerprint of the rows that were read
    input_files: list[str]  # hashes by which they are known again
    input_schema: str | None  # Arrow's, in base64, where the input had types
    has_more: bool  # a limit or a sample left rows of the input out
    columns: dict[str, str]  # the input's column for each role
    metadata: list[Metadata]
    systems: list[str]
    examples: int
    shards: list[int]  # the first row of each
    preset: str
    models: list[str]
    signature: dict[str, str]  # every setting that moves a score
    agreement: dict[str, float]  # by quadrant: the share that people judged faithful; empty if uncalibrated
    notes: list[str]  # what a reader of these scores must know
    format: int = FORMAT

    @property
    def signature_line(self) -> str:
        return "|".join(f"{key}:{value}" for key, value in self.signature.items())

    @property
    def models_line(self) -> str:
        """Without the way to a folder."""
        return ", ".join(Path(name).name if Path(name).is_absolute() else name for name in self.models)

    @property
    def has_quadrants(self) -> bool:
        return "checker" in self.signature

    def place_of(self, system: str) -> int:
        if system not in self.systems:
            raise SummLensError(f"There is no system {system!r}. This store has: {', '.join(self.systems)}.")
        return self.systems.index(system)

    def shard_of(self, row: int) -> int:
        return bisect_right(self.shards, row) - 1

    def rows_of(self, shard: int) -> range:
        return range(self.shards[shard], self.shards[shard + 1] if shard + 1 < len(self.shards) else self.examples)

    def save(self, folder: Path) -> None:
        with drafted(folder / MANIFEST) as draft:
            draft.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")


def differences(signature: dict[str, str], other: dict[str, str]) -> list[str]:
    """The settings in which two signatures differ."""
    return sorted({key for key, _ in signature.items() ^ other.items()})


def load_manifest(folder: Path) -> Manifest:
    try:
        fields = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if fields["format"] > FORMAT:
            raise SummLensError(
                f"The store {folder} has format {fields['format']}, and this SummLens reads up to {FORMAT}. Upgrade it."
            )
        return Manifest(**fields | {"metadata": [Metadata(**column) for column in fields["metadata"]]})
    except (FileNotFoundError, NotADirectoryError):
        problem = f"{folder} is not a store: it has no {MANIFEST}" if folder.exists() else f"There is no store {folder}"
        raise SummLensError(f"{problem}.\nTo make one: summlens score INPUT -o STORE") from None
    except (ValueError, KeyError, TypeError) as error:
        raise SummLensError(f"{folder / MANIFEST} is damaged, or is not a SummLens manifest.") from error


def shard_path(folder: Path, table: str, shard: int) -> Path:
    return folder / table / f"{shard:06}.parquet"


def finished_shards(folder: Path) -> list[int]:
    """A shard's scores are written last, so it is finished when they are there."""
    return sorted(int(path.stem) for path in (folder / "scores").glob("[0-9]" * 6 + ".parquet"))
