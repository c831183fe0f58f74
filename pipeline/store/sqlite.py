import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError


@contextmanager
def transaction(path: Path, begin: str, newest_format: int) -> Iterator[tuple[sqlite3.Connection, int]]:
    """In one of a store's logs, which is named after what it holds. It gives the file's format too."""
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.execute(begin)
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version > newest_format:
                raise SummLensError(f"{path} has format {version}, and this SummLens reads up to {newest_format}.")
            yield database, version
    except sqlite3.Error as error:
        raise SummLensError(f"The {path.stem} in {path} cannot be read or saved: {error}.") from error
