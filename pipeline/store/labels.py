"""What people have said of summaries. An append-only SQLite log in the store, which outlives its scores."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from summlens.pipeline.basics.strict import Strict
from summlens.pipeline.store.sqlite import transaction

FORMAT = 3
_UPGRADES: tuple[list[str], ...] = (  # from each format to the next; an empty file has format 0
    [
        "CREATE TABLE IF NOT EXISTS changes (fingerprint INTEGER NOT NULL, id TEXT NOT NULL, system TEXT NOT NULL, "
        "field TEXT NOT NULL, value, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)"
    ],
    ["ALTER TABLE changes ADD COLUMN anchor TEXT", "ALTER TABLE changes ADD COLUMN undoes INTEGER"],
    [],  # corrections are one more field, which the readers of format 2 do not know
)


class Label(Strict):
    faithful: bool | None = None
    decision: Literal["keep", "drop"] | None = None
    note: str | None = None
    correction: str | None = None  # the summary as it should be


UNLABELLED = Label()


class Change(NamedTuple):
    """A row of the log."""

    fingerprint: int
    id: str
    system: str
    field: str
    value: Any
    anchor: str | None = None  # format 1 has none
    undoes: int | None = None

    @property
    def key(self) -> str:
        return self.anchor or str(self.fingerprint)


Fields = dict[str, tuple[tuple[int, Change], ...]]  # for each field, its changes that are not undone, with their rowids


@dataclass(frozen=True, eq=False)
class Log:
    """The log up to one of its rows."""

    revision: int = 0
    standing: dict[str, dict[str, Fields]] = field(default_factory=dict)  # by system and key
    labels: dict[str, Label] = field(default_factory=dict)  # by key, without those that were cleared
    began_in_format_1: bool = False

    def after(self, changes: list[tuple[int, Change]]) -> Log:
        standing, labels = {system: dict(keys) for system, keys in self.standing.items()}, dict(self.labels)
        for rowid, change in changes:
            keys = standing.setdefault(change.system, {})
            fields = keys[change.key] = dict(keys.get(change.key, {}))
            earlier = fields.get(change.field, ())
            fields[change.field] = earlier[:-1] if change.undoes else (*earlier, (rowid, change))
            values = vars(labels.pop(change.key, UNLABELLED)) | {change.field: change.value}
            if any(value is not None for value in values.values()):
                labels[change.key] = Label(**values)
        return Log(changes[-1][0], standing, labels, self.began_in_format_1 or not changes[0][1].anchor)


class Labels:
    """Knows labels by key. `row_labels.py` says which rows those are."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "labels.sqlite"
        self._log = Log()
        self._lock = threading.Lock()

    def current(self) -> dict[str, Label]:
        return self.log().labels

    def log(self) -> Log:
        """Not to be changed by the caller. Only what was logged since the last call is read, and nothing is written."""
        if not self._path.exists():
            return self._log
        with self._lock, transaction(self._path, "BEGIN", FORMAT) as (database, version):
            columns = ", ".join(Change._fields if version > 1 else Change._fields[:5])
            query = f"SELECT rowid, {columns} FROM changes WHERE rowid > ? ORDER BY rowid"
            if version and (rows := database.execute(query, [self._log.revision]).fetchall()):
                self._log = self._log.after([(rowid, Change(*values)) for rowid, *values in rows])
            return self._log

    def append(self, decide: Callable[[Log], Iterable[Change]]) -> range:
        """Logs what `decide` makes of the log, with no other writer in between, and gives the new rowids."""
        with transaction(self._path, "BEGIN IMMEDIATE", FORMAT) as (database, version):
            log = self.log()
            changes = list(decide(log))
            needed = FORMAT if any(change.field == "correction" for change in changes) else 2
            if changes and version < needed:
                for statement in (statement for upgrade in _UPGRADES[version:needed] for statement in upgrade):
                    database.execute(statement)
                database.execute(f"PRAGMA user_version = {needed}")
            if changes:
                columns = ", ".join(Change._fields)
                database.executemany(f"INSERT INTO changes ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", changes)
        return range(log.revision + 1, log.revision + 1 + len(changes))
