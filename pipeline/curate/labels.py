"""What people have said of summaries. An append-only SQLite log in the store, which scoring never touches."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store.selection import Strict

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS changes (
    fingerprint INTEGER NOT NULL, id TEXT NOT NULL, system TEXT NOT NULL, field TEXT NOT NULL, value,
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
PRAGMA user_version = {FORMAT};
"""


class Label(Strict):
    faithful: bool | None = None
    decision: Literal["keep", "drop"] | None = None
    note: str | None = None

    @property
    def keeps(self) -> bool | None:
        """What the label makes of its example. A decision outranks a judgement."""
        return self.decision == "keep" if self.decision else self.faithful


_UNLABELLED = Label()


class Labels:
    """Labels go by a summary's fingerprint, so one holds for as long as the id and both texts stay the same."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "labels.sqlite"
        self._labels: dict[int, Label] = {}
        self._read_up_to = 0
        self._lock = threading.Lock()

    def current(self) -> dict[int, Label]:
        """Not to be changed by the caller. Only what was logged since the last call is read."""
        if not self._path.exists():
            return {}
        with self._lock, self._open() as database:
            query = "SELECT rowid, fingerprint, field, value FROM changes WHERE rowid > ? ORDER BY rowid"
            changes = database.execute(query, [self._read_up_to]).fetchall()
            labels = dict(self._labels) if changes else self._labels
            for _, fingerprint, field, value in changes:
                fields = vars(labels.pop(fingerprint, _UNLABELLED)) | {field: value}
                if any(own is not None for own in fields.values()):
                    labels[fingerprint] = Label(**fields)
            self._labels, self._read_up_to = labels, changes[-1][0] if changes else self._read_up_to
            return labels

    def change(self, changes: Iterable[tuple[Mapping[str, Any], Label]]) -> None:
        """Each is a row of scores and a label. Only the fields that it sets change, so two people's edits merge."""
        entries = [
            (row["fingerprint"], row["id"], row["system"], field, value)
            for row, label in changes
            for field, value in label.model_dump(exclude_unset=True).items()
        ]
        with self._open() as database, database:
            database.executemany(
                "INSERT INTO changes (fingerprint, id, system, field, value) VALUES (?, ?, ?, ?, ?)", entries
            )

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as database:
                [version] = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise SummLensError(f"{self._path} has format {version}, and this SummLens reads up to {FORMAT}.")
                if version == 0:
                    database.executescript(_SCHEMA)
                yield database
        except sqlite3.Error as error:
            raise SummLensError(f"The labels in {self._path} cannot be read or saved: {error}.") from error
