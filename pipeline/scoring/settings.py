"""What a scorer is made from, and what it says of itself."""

from dataclasses import dataclass, field

from summlens.pipeline.scoring.presets import Preset

METHOD = 6  # raise it with any change that moves a score or an alignment


@dataclass(frozen=True)
class Settings:
    preset: Preset
    language: str = "en"
    spacy_model: str | None = None


@dataclass(frozen=True)
class Description:
    """What a manifest says of the scorer."""

    signature: dict[str, str]
    models: list[str] = field(default_factory=list)
    agreement: dict[str, float] = field(default_factory=dict)
    on_gpu: bool = False
