"""The parts of a manifest by which a store describes itself: its settings, its metrics and its inputs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from summlens.pipeline.basics.example import Metadata
from summlens.pipeline.metrics.catalogue import GROUPS, Direction
from summlens.pipeline.scoring.presets import choose_models
from summlens.pipeline.scoring.settings import Settings

OWN = "input:"  # marks the user's own columns, whose names may clash with a metric's
ADDED_GROUP, OWN_GROUP = "Your metrics", "Your columns"


@dataclass(frozen=True)
class Choices:
    """What the user chose. None stands for the preset's own."""

    preset: str
    language: str
    encoder: str | None = None
    checker: str | None = None
    spacy_model: str | None = None
    bertscore: str | None = None

    @classmethod
    def of(cls, preset: str, language: str | None, *models: str | None, bertscore: str | None = None) -> Choices:
        """A model's folder gets its whole path, by which it is found again from anywhere. No language is empty."""
        whole = (str(Path(name).absolute()) if name and Path(name).is_dir() else name for name in models)
        return replace(cls(preset, language or "", *whole), bertscore=bertscore)

    def for_scorer(self) -> Settings:
        models = choose_models(self.preset, self.language, self.encoder, self.checker, self.bertscore)
        return Settings(models, self.language, self.spacy_model)


@dataclass(frozen=True)
class MetricInfo:
    name: str
    meaning: str
    group: str
    origin: Literal["built-in", "added", "summary", "example"]  # the last two are columns of the input
    range: tuple[float | None, float | None] = (None, None)
    better: Direction = "neither"
    is_count: bool = False

    @property
    def is_in_scores(self) -> bool:
        return self.origin in ("built-in", "added")


@dataclass(frozen=True)
class InputInfo:
    name: str
    fingerprint: str  # of its rows
    columns: dict[str, str]  # its column for each role
    schema: str | None  # Arrow's, in base64, where it had types
    first_row: int
    examples: int  # how many it brought; none if it only added systems to earlier ones


def list_metrics(metadata: Iterable[Metadata], added: Iterable[MetricInfo] = ()) -> dict[str, MetricInfo]:
    """Today's built-in metrics, then the user's."""
    built_in = [
        MetricInfo(own.name, own.meaning, group, "built-in", own.range, own.better, own.is_count)
        for group, metrics in GROUPS.items()
        for own in metrics
    ]
    columns = [
        MetricInfo(OWN + own.name, "A column of the input.", OWN_GROUP, "summary" if own.per_summary else "example")
        for own in metadata
        if own.numeric
    ]
    return {metric.name: metric for metric in (*built_in, *added, *columns)}
