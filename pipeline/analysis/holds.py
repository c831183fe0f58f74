"""Which summaries of the random queue people are reading, so that no two get the same."""

import threading
import time
from collections.abc import Container, Iterable

_SECONDS = 300  # after which a summary that nobody labelled is offered again


class Holds:
    """A reader is one open page. This lives in the server's memory: losing it loses no label."""

    def __init__(self) -> None:
        self._until: dict[int, tuple[str, float]] = {}  # by key, with the reader
        self._latest: dict[str, int] = {}  # by reader
        self._lock = threading.Lock()

    def take(self, reader: str, keys: Iterable[int], passed_over: Container[int] = ()) -> int | None:
        """Holds the first of the keys that is free, or the reader's own and not passed over."""
        with self._lock:
            now = time.monotonic()
            for key in keys:
                holder, until = self._until.get(key, (reader, now))
                if until <= now or (holder == reader and key not in passed_over):
                    self._until[key] = reader, now + _SECONDS
                    self._latest[reader] = key
                    return key
        return None

    def release(self, reader: str) -> None:
        with self._lock:
            self._until = {held: by for held, by in self._until.items() if by[0] != reader}

    def has_dealt_to(self, reader: str) -> bool:
        return reader in self._latest

    def pending(self) -> list[int]:
        """What each reader was given last. If it has no label, that is not because it was skipped."""
        with self._lock:
            return list(self._latest.values())
