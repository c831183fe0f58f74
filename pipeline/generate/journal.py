"""Every summary is kept as soon as it is written, so that an interrupted run loses none."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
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

    def add(self, settings: str, batch: Iterable[tuple[Request, Written]]) -> None:
        rows = [(_key(settings, request), written.text, written.was_cut) for request, written in batch]
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?)", rows)

    def forget(self, settings: Collection[str], requests: Iterable[Request]) -> None:
        with self._database:
            keys = ([_key(own, request)] for request in requests for own in settings)
            self._database.executemany("DELETE FROM summaries WHERE key = ?", keys)


@contextmanager
def journal_beside(output: Path) -> Iterator[Journal]:
    """One serves every format of a name. It is removed once it is empty, so another run's summaries stay."""
    path = output.with_suffix(".summlens-partial")
    with suppress(OSError):  # SQLite says so too
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            try:
                yield Journal(database)
            finally:
                if not database.execute("SELECT 1 FROM summaries LIMIT 1").fetchall():
                    database.close()
                    path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        raise SummLensError(f"Summaries cannot be kept in {path}: {error}.") from error


def _key(settings: str, request: Request) -> bytes:
    return hashlib.sha256("\0".join([settings, request.source, *request.references]).encode()).digest()
