"""SummLens: what summaries copy, and what their sources support."""

from typing import TYPE_CHECKING

from summlens.api import generate, open, rouge, score
from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.pipeline.scoring.scorer import Scorer

__all__ = ["Scorer", "SummLensError", "generate", "open", "rouge", "score"]


def __getattr__(name: str) -> object:
    """`Scorer` brings spaCy and Arrow, for which `summlens --help` must not wait."""
    if name != "Scorer":
        raise AttributeError(f"module 'summlens' has no attribute {name!r}")
    from summlens.pipeline.scoring.scorer import Scorer

    return Scorer


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
