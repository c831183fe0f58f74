"""The disk format: plain Parquet with a JSON manifest, and labels in SQLite."""
