"""Which models a run uses."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHECKER = "cross-encoder/nli-deberta-v3-xsmall"
LARGER_CHECKER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_CHECKER = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


@dataclass(frozen=True)
class Preset:
    name: str
    shard_work: int  # in characters; a shard should take about half a minute on two cores
    encoder: str | None = None
    checkers: tuple[str, ...] = ()
    doubt: float = 0.6  # how many log-odds from the first checker's doubt a claim still goes to the second
    least_shared: float = 0.4  # of its words, for the checker to be asked about a claim of a reference
    bertscore: str | None = None  # a model that the bert-score package names
    matches_as_bertscore: bool = False  # words are matched by that model too, as in SummVis
    exact: bool = False  # fp32 throughout: what the tuned path is measured against


_PRESETS = [
    Preset("lexical", 16_000_000),
    Preset("fast", 1_500_000, ENCODER, (CHECKER,)),
    Preset("default", 1_000_000, ENCODER, (CHECKER, LARGER_CHECKER)),
    Preset("thorough", 400_000, ENCODER, (CHECKER, LARGER_CHECKER), doubt=math.inf, least_shared=0),
    Preset("paper", 100_000, ENCODER, (CHECKER, LARGER_CHECKER), bertscore="roberta-large", matches_as_bertscore=True),
]
PRESETS = {preset.name: preset for preset in _PRESETS}


def choose_models(
    name: str, language: str, encoder: str | None = None, checker: str | None = None, bertscore: str | None = None
) -> Preset:
    """A model's folder gets its whole path: from anywhere else, a relative one would pass for a name on the hub."""
    if name not in PRESETS:
        raise SummLensError(f"There is no preset {name!r}. Choose one of: {', '.join(PRESETS)}.")
    preset = PRESETS[name]
    if preset.encoder is None:
        if encoder or checker or bertscore:
            raise SummLensError(
                "--preset lexical uses no model. Leave it out, or leave out --encoder, --checker and --bertscore."
            )
        return preset
    if language != "en":
        if preset.matches_as_bertscore:
            raise SummLensError(f"--preset paper is for English, but the texts are in {language!r}. Leave it out.")
        preset = replace(preset, shard_work=300_000, encoder=MULTILINGUAL_ENCODER, checkers=(MULTILINGUAL_CHECKER,))
    if bertscore:
        preset = replace(preset, shard_work=min(preset.shard_work, 400_000), bertscore=bertscore)
    encoder, checker = (
        str(Path(name).absolute()) if name and Path(name).is_dir() else name for name in (encoder, checker)
    )
    return replace(preset, encoder=encoder or preset.encoder, checkers=(checker,) if checker else preset.checkers)
