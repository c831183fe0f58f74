"""SummLens: what summaries copy, and what their sources support."""

from summlens.api import open, score
from summlens.pipeline.errors import SummLensError

__all__ = ["SummLensError", "open", "score"]
