"""SummLens: what summaries copy, and what their sources support."""

from summlens.api import generate, open, score
from summlens.pipeline.basics.errors import SummLensError
from summlens.scorer import Scorer

__all__ = ["Scorer", "SummLensError", "generate", "open", "score"]
