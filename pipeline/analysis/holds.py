"""Which examples of the random queue people are reading, so that no two are dealt the same."""

import threading
import time
from collections.abc import Container, Iterable

_SECONDS = 300  # after which an example that nobody judged is dealt again


class Holds:
    """A reader is one open page. This lives in the server's memory: losing it loses no label."""

    def __init__(self) -> None:
        self._until: dict[tuple[str, int], tuple[str, float]] = {}  # by system and row, with the reader
        self._latest: dict[str, tuple[str, int]] = {}  # by reader
        self._lock = threading.Lock()

    def take(self, reader: str, system: str, rows: Iterable[int], passed_over: Container[int] = ()) -> int | None:
        """Holds the first of the rows that is free, or the reader's own and not passed over."""
        with self._lock:
            now = time.monotonic()
            for row in rows:
                holder, until = self._until.get((system, row), (reader, now))
                if until <= now or (holder == reader and row not in passed_over):
                    self._until[system, row] = reader, now + _SECONDS
                    self._latest[reader] = system, row
                    return row
        return None

    def release(self, reader: str) -> None:
        with self._lock:
            self._until = {held: by for held, by in self._until.items() if by[0] != reader}

    def has_dealt_to(self, reader: str) -> bool:
        return reader in self._latest

    def pending(self, system: str) -> list[int]:
        """The row that each reader was given last. If it has no judgement, that is not because it was passed over."""
        with self._lock:
            return [row for own, row in self._latest.values() if own == system]
