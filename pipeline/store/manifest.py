"""What a store holds, and how it was made."""

import hashlib
import json
from bisect import bisect_right
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Metadata
from summlens.pipeline.basics.files import MANIFEST, drafted
from summlens.pipeline.store import format_1
from summlens.pipeline.store.described import OWN, Choices, InputInfo, MetricInfo, list_metrics

FORMAT = 2
TABLES = ("examples", "alignments", "scores")  # in the order of writing


@dataclass(frozen=True)
class Manifest:
    name: str
    inputs: list[InputInfo]
    # These five are of all the inputs together.
    input: str  # a fingerprint of the rows that were read
    input_files: list[str]  # hashes by which they are known again
    input_schema: str | None  # Arrow's, in base64, where the input had types
    has_more: bool  # a limit or a sample left rows of the input out
    columns: dict[str, str]  # the input's column for each role
    metadata: list[Metadata]
    systems: list[str]
    examples: int
    shards: list[int]  # the first row of each
    settings: Choices
    models: list[str]
    signature: dict[str, str]  # every setting that moves a score
    agreement: dict[str, float]  # by quadrant: the share that people judged faithful; empty if uncalibrated
    notes: list[str]  # what a reader of these scores must know
    metrics: dict[str, MetricInfo]  # every numeric column, built-in or the user's
    edition: int = 0  # how often the scores have been replaced or added to
    format: int = FORMAT

    @property
    def preset(self) -> str:
        return self.settings.preset

    @cached_property
    def version(self) -> str:
        """Differs between any two states of a store."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:12]

    @property
    def groups(self) -> dict[str, list[MetricInfo]]:
        groups: dict[str, list[MetricInfo]] = {}
        for metric in self.metrics.values():
            groups.setdefault(metric.group, []).append(metric)
        return groups

    @property
    def added_metrics(self) -> list[MetricInfo]:
        return [metric for metric in self.metrics.values() if metric.origin == "added"]

    def metric(self, name: str) -> MetricInfo:
        """By the name that a user would type."""
        if found := self.metrics.get(name) or self.metrics.get(OWN + name):
            return found
        names = ", ".join(own.removeprefix(OWN) for own in self.metrics)
        raise SummLensError(f"There is no metric {name!r}. Choose from: {names}.")

    @property
    def input_facet(self) -> str | None:
        """The facet that says which input brought an example, once there are several."""
        if sum(own.examples > 0 for own in self.inputs) < 2:
            return None
        name = "input"
        while any(own.name == name for own in self.metadata):
            name += "_file"
        return OWN + name

    def input_of(self, row: int) -> InputInfo:
        return next(own for own in self.inputs if own.first_row <= row < own.first_row + own.examples)

    def has_id(self, row: int) -> bool:
        """Whether the input that brought it has ids. Otherwise its id is only its number there."""
        return "id" in self.input_of(row).columns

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
        return _parsed(format_1.upgraded(fields) if fields["format"] == 1 else fields)
    except FileNotFoundError, NotADirectoryError:
        problem = f"{folder} is not a store: it has no {MANIFEST}" if folder.exists() else f"There is no store {folder}"
        raise SummLensError(f"{problem}.\nTo make one: summlens score INPUT -o STORE") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SummLensError(f"{folder / MANIFEST} is damaged, or is not a SummLens manifest.") from error


def _parsed(fields: dict[str, Any]) -> Manifest:
    metadata = [Metadata(**column) for column in fields["metadata"]]
    stored = {name: MetricInfo(**own | {"range": tuple(own["range"])}) for name, own in fields["metrics"].items()}
    parts: dict[str, Any] = {
        "metadata": metadata,
        "inputs": [InputInfo(**own) for own in fields["inputs"]],
        "settings": Choices(**fields["settings"]),
        # A metric that is newer than the store is listed too, and reads as null.
        "metrics": list_metrics(metadata, [own for own in stored.values() if own.is_in_scores]) | stored,
    }
    return Manifest(**fields | parts)


def shard_path(folder: Path, table: str, shard: int) -> Path:
    return folder / table / f"{shard:06}.parquet"


def finished_shards(folder: Path) -> list[int]:
    """A shard's scores are written last, so it is finished when they are there."""
    return sorted(int(path.stem) for path in (folder / "scores").glob("[0-9]" * 6 + ".parquet"))
