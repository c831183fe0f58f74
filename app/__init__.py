"""SummLens: what summaries copy, and what their sources support."""

from summlens.api import generate, open, score
from summlens.pipeline.errors import SummLensError

__all__ = ["SummLensError", "generate", "open", "score"]
