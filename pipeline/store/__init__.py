"""Plain Parquet with a JSON manifest: how it is written, and how it is asked."""
