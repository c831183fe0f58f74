"""Rebuilds every file of data/fitted. It takes about two hours on two cores.

python -m benchmarks.fit DATA_FOLDER [--no-adapters]
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import quality
from benchmarks.fit import common_stems
from benchmarks.fit.adapter import Course, train
from benchmarks.fit.coefficients import calibration_sets, fit, save_calibration
from benchmarks.fit.lessons import make_lessons
from benchmarks.fit.sets import Sets, split_sets
from benchmarks.outcomes import score_documents
from summlens.pipeline.models.hub import find_checkpoint
from summlens.pipeline.scoring.examiner import Examiner, Settings
from summlens.pipeline.scoring.presets import CHECKER, LARGER_CHECKER, PRESETS
from summlens.pipeline.support.calibration import adapter_path

# The small checker goes on from the adapter of release 0.1.0, which that release's benchmarks/fit builds.
_FIRST_ADAPTER = "ca16246:data/fitted/adapter-c4755b71da8c.safetensors"


def train_adapters(sets: Sets) -> None:
    lessons = make_lessons(sets)
    with TemporaryDirectory() as scratch:
        start = Path(scratch) / "start.safetensors"
        start.write_bytes(subprocess.check_output(["git", "show", _FIRST_ADAPTER], cwd=Path(__file__).parent))
        fewer = {
            "llm_news": 0.8,
            "llm_passages": 0.6,
            "factcg": 0.5,
            "xsum_llms": 0.7,
            "cnndm_llms": 0.7,
            "dialogsum": 0.7,
        }
        courses = {
            CHECKER: Course(3, 4e-4, {"written": 2, "llm_news": 1.3, "diasumfact": 2}, start),
            LARGER_CHECKER: Course(5, 3e-4, fewer),
        }
        for name, course in courses.items():
            checkpoint = find_checkpoint(name)
            train(checkpoint, course, lessons, adapter_path(checkpoint.fingerprint))


def main(data: Path, adapters: Annotated[bool, typer.Option(help="Train them, or fit only the rest.")] = True) -> None:
    common_stems.main()
    split = split_sets(data)
    if adapters:
        train_adapters(split.training)
    examiner = Examiner(Settings(PRESETS["default"]))
    assert examiner.models
    sets = {
        name: score_documents(examiner, documents) for name, documents in calibration_sets(split.calibration).items()
    }
    save_calibration(examiner.models.key, fit(sets))
    quality.main(data, save=True)


typer.run(main)
