"""Filling a store, shard by shard, on this machine's cores or on a Dask cluster."""
