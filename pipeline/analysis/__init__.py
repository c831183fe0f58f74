"""Questions about a store: selections, queries, labels by row, and statistics."""
