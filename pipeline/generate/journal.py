"""Every summary is kept as soon as it is written, so that an interrupted run loses none."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.generate.summariser import Request, Written


class Journal:
    """Summaries are known by their settings and their texts, so a changed input or flag can never meet a stale one."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE IF NOT EXISTS summaries (key BLOB PRIMARY KEY, text TEXT, was_cut INTEGER)")

    def get(self, settings: str, request: Request) -> Written | None:
        query = "SELECT text, was_cut FROM summaries WHERE key = ?"
        found = self._database.execute(query, [_key(settings, request)]).fetchone()
        return Written(found[0], bool(found[1])) if found else None

    def add(self, settings: str, request: Request, written: Written) -> None:
        row = _key(settings, request), written.text, written.was_cut
        self._database.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", row)

    def save(self) -> None:
        self._database.commit()


@contextmanager
def journal_beside(output: Path) -> Iterator[Journal]:
    """It is removed when the block ends well."""
    path = output.with_name(f"{output.name}.summlens-partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database:
            try:
                yield Journal(database)
            finally:
                database.commit()
        path.unlink(missing_ok=True)
    except (sqlite3.Error, OSError) as error:
        raise SummLensError(f"{path} holds the finished summaries, and cannot be used: {error}.") from error


def _key(settings: str, request: Request) -> bytes:
    return hashlib.sha256("\0".join([settings, request.source, *request.references]).encode()).digest()
