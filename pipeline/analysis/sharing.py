import threading
from collections.abc import Callable, Hashable
from functools import lru_cache


def shared[Answer](size: int, work: Callable[..., Answer]) -> Callable[..., Answer]:
    """Like `lru_cache`, but threads that ask at once wait for one answer: a redraw asks from every view."""

    @lru_cache(size)
    def slot(*_arguments: Hashable) -> tuple[threading.Lock, list[Answer]]:
        return threading.Lock(), []

    def answer(*arguments: Hashable) -> Answer:
        lock, found = slot(*arguments)
        with lock:
            if not found:
                found.append(work(*arguments))
        return found[0]

    return answer
