"""Making summaries: baselines, models, and a run over a whole input."""
