"""The scorer under its former name, until the last of its callers has moved."""

from summlens.pipeline.scoring.scorer import Scorer
from summlens.pipeline.scoring.settings import METHOD, Description, Settings

__all__ = ["METHOD", "Description", "Examiner", "Settings"]


class Examiner(Scorer):
    def __init__(self, settings: Settings) -> None:
        self._load(settings)

    __call__ = Scorer.examine
