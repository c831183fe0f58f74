"""Rebuilds every file of data/fitted. It takes about two hours on two cores.

python -m benchmarks.fit DATA_FOLDER [--no-adapters]
"""

import subprocess
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import quality
from benchmarks.fit import common_stems, salience
from benchmarks.fit.adapter import train
from benchmarks.fit.coefficients import calibration_sets, fit, save_calibration
from benchmarks.fit.lessons import make_lessons
from benchmarks.fit.sets import Sets, split_sets
from benchmarks.outcomes import score_documents
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.presets import CHECKER, LARGER_CHECKER, PRESETS
from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import Settings
from summlens.pipeline.support.calibration import adapter_path

# That commit's own command builds the small checker's adapter, and the one that the larger checker's goes on from.
_EARLIER = "293880f"


def train_adapters(sets: Sets) -> None:
    small, larger = find_checkpoint(CHECKER), find_checkpoint(LARGER_CHECKER)
    for checkpoint in (small, larger):
        path = adapter_path(checkpoint.fingerprint)
        earlier = f"{_EARLIER}:data/fitted/{path.name}"
        path.write_bytes(subprocess.check_output(["git", "show", earlier], cwd=Path(__file__).parent))
    train(larger, make_lessons(sets), adapter_path(larger.fingerprint))


def main(data: Path, adapters: Annotated[bool, typer.Option(help="Train them, or fit only the rest.")] = True) -> None:
    common_stems.main()
    salience.main(data)
    split = split_sets(data)
    if adapters:
        train_adapters(split.training)
    scorer = Scorer.from_settings(Settings(PRESETS["default"]))
    assert scorer.models
    sets = {name: score_documents(scorer, documents) for name, documents in calibration_sets(split.calibration).items()}
    save_calibration(scorer.models.key, fit(sets))
    quality.main(data, save=True)


typer.run(main)
