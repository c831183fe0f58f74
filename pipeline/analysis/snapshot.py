"""A large store's index as a file, which opens at once where reading every shard takes seconds.

It is a cache. Its name is a hash of all that it was made from, so one that is out of date is never found.
"""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from summlens.pipeline.basics.files import MANIFEST, drafted
from summlens.pipeline.store.manifest import finished_shards, shard_path
from summlens.pipeline.store.reader import StoreReader

MIN_SUMMARIES = 100_000
TABLE = "snapshot.scores"

_FOLDER = ".index"  # Parquet readers pass over names that start with a dot
_DEFINITION = "SELECT sql FROM duckdb_tables() WHERE database_name = ? AND table_name = 'scores'"


def is_worthwhile(store: StoreReader) -> bool:
    manifest = store.manifest
    is_large = manifest.examples * len(manifest.systems) >= MIN_SUMMARIES
    return is_large and len(finished_shards(store.folder)) == len(manifest.shards)


def _path(store: StoreReader) -> Path:
    digest = hashlib.sha256((store.folder / MANIFEST).read_bytes())
    for shard in range(len(store.manifest.shards)):
        digest.update(zlib.crc32(shard_path(store.folder, "scores", shard).read_bytes()).to_bytes(4))
    store.require_unchanged()
    return store.folder / _FOLDER / f"{digest.hexdigest()[:16]}.duckdb"


def _attach(database: duckdb.DuckDBPyConnection, path: Path, options: str = "") -> None:
    quoted = str(path.absolute()).replace("'", "''")  # ATTACH takes no parameter
    database.execute(f"ATTACH '{quoted}' AS snapshot (TYPE duckdb{options})")


def attach(store: StoreReader, database: duckdb.DuckDBPyConnection) -> Path | None:
    """Makes TABLE available, if there is a snapshot that is defined just as the database's own `scores` is."""
    if (store.folder / _FOLDER).is_dir() and is_worthwhile(store):
        with suppress(OSError, duckdb.Error):
            _attach(database, path := _path(store), ", READ_ONLY")
            own, kept = (database.execute(_DEFINITION, [name]).fetchall() for name in ("memory", "snapshot"))
            if own == kept:
                return path
            database.execute("DETACH snapshot")
    return None


@contextmanager
def writing(store: StoreReader, database: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Within, TABLE is an empty one like the database's own `scores`."""
    for earlier in (store.folder / _FOLDER).glob("*"):
        with suppress(OSError):  # Windows keeps a file that a page has open
            earlier.unlink()
    with drafted(_path(store)) as draft:
        _attach(database, draft)
        try:
            database.execute("SET max_vacuum_tasks = 0")  # merging the parts would leave half of the file unused
            database.execute(f"CREATE TABLE {TABLE} AS FROM scores LIMIT 0")
            yield
            database.cursor().execute("CHECKPOINT snapshot")  # a cursor draws no progress bar
        finally:
            database.execute("DETACH snapshot")
