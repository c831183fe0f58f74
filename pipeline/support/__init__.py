"""Whether the source supports what a summary says: claims, their evidence, and the verdicts."""
