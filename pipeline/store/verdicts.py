"""What a judge has said of summaries, and which of them were drawn at random.

Like the labels, it is an append-only SQLite log that knows summaries by anchor, and outlives the scores.
"""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from summlens.pipeline.store.sqlite import transaction

FORMAT = 1
_TABLES = (
    "CREATE TABLE verdicts (anchor TEXT NOT NULL, system TEXT NOT NULL, faithful INTEGER, model TEXT NOT NULL, "
    "prompt TEXT, fault TEXT, request TEXT, claims TEXT NOT NULL, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)",
    "CREATE INDEX by_request ON verdicts (request)",
    "CREATE TABLE draws (anchor TEXT NOT NULL, system TEXT NOT NULL, drawer TEXT NOT NULL, population INTEGER, "
    "size INTEGER, UNIQUE (anchor, drawer))",
)

Drawer = Literal["judge", "person", "elsewhere"]
Claims = list[dict[str, Any]]  # start, end, verdict, reason, quotation, and `found`: its offsets in the source, or null


class Verdict(NamedTuple):
    faithful: bool | None  # None: not judged
    model: str
    prompt: str | None = None  # its hash
    fault: str | None = None  # why it was not judged
    request: str | None = None  # a hash of all that was sent, if that was answered and so has been paid for


class Draw(NamedTuple):
    anchor: str
    drawer: Drawer
    population: int  # the summaries that the system had then
    size: int  # how many were drawn with it, in one go


_FIELDS = ", ".join(Verdict._fields)


@dataclass(frozen=True, eq=False)
class VerdictLog:
    revision: tuple[int, int] = (0, 0)  # the last row of each table
    origin: str = ""  # tells this log, and its copies, from any other
    verdicts: dict[str, list[tuple[int, str, Verdict]]] = field(default_factory=dict)  # by system: rowid and anchor
    draws: dict[str, list[Draw]] = field(default_factory=dict)


class Verdicts:
    """`row_verdicts.py` says which rows the anchors are."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "verdicts.sqlite"
        self._log = VerdictLog()
        self._lock = threading.Lock()

    def log(self) -> VerdictLog:
        """Only what was logged since the last call is read, and nothing is written."""
        if not self._path.exists():
            return self._log
        with self._lock, transaction(self._path, "BEGIN", FORMAT) as (database, version):
            if version:
                self._log = _caught_up(self._log, database)
            return self._log

    def claims(self, rowids: Iterable[int]) -> dict[int, Claims]:
        query = "SELECT rowid, claims FROM verdicts WHERE rowid IN (SELECT value FROM json_each(?))"
        with transaction(self._path, "BEGIN", FORMAT) as (database, _):
            return {rowid: json.loads(text) for rowid, text in database.execute(query, [json.dumps(list(rowids))])}

    def add(self, verdicts: Iterable[tuple[str, str, Verdict, Claims]]) -> None:
        """Each with its anchor and its system."""
        self._insert(
            f"INSERT INTO verdicts (anchor, system, {_FIELDS}, claims) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(anchor, system, *verdict, json.dumps(claims)) for anchor, system, verdict, claims in verdicts],
        )

    def add_draws(self, anchors: Collection[str], system: str, drawer: Drawer, population: int) -> None:
        """A sample from elsewhere is logged whole, as it takes the place of the one before."""
        rows = [(anchor, system, drawer, population, len(anchors)) for anchor in anchors]
        if_known = "REPLACE" if drawer == "elsewhere" else "IGNORE"
        self._insert(f"INSERT OR {if_known} INTO draws VALUES (?, ?, ?, ?, ?)", rows)

    def _insert(self, statement: str, rows: list[Any]) -> None:
        if not rows:
            return
        with transaction(self._path, "BEGIN IMMEDIATE", FORMAT) as (database, version):
            for creation in () if version else (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                database.execute(creation)
            database.executemany(statement, rows)


def _caught_up(log: VerdictLog, database: sqlite3.Connection) -> VerdictLog:
    last_verdict, last_draw = log.revision
    query = f"SELECT rowid, anchor, system, time, {_FIELDS} FROM verdicts WHERE rowid > ? ORDER BY 1"
    new_verdicts = database.execute(query, [last_verdict]).fetchall()
    new_draws = database.execute("SELECT rowid, * FROM draws WHERE rowid > ? ORDER BY 1", [last_draw]).fetchall()
    if not new_verdicts and not new_draws:
        return log
    origin = log.origin
    verdicts = {system: list(own) for system, own in log.verdicts.items()}
    draws = {system: list(own) for system, own in log.draws.items()}
    for last_verdict, anchor, system, time, faithful, *rest in new_verdicts:
        origin = origin or f"{time} {anchor.split(':')[3]}"
        verdict = Verdict(None if faithful is None else bool(faithful), *rest)
        verdicts.setdefault(system, []).append((last_verdict, anchor, verdict))
    for _, anchor, system, *rest in new_draws:
        draws.setdefault(system, []).append(Draw(anchor, *rest))
    return VerdictLog((last_verdict, new_draws[-1][0] if new_draws else last_draw), origin, verdicts, draws)
