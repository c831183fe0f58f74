"""Where shards are scored: on this machine's cores, or on a Dask cluster."""
