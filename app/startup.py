"""Imports are most of a small run."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Each imports these if it finds them, for features that scoring does not use.
_OPTIONAL = {"spacy": ("torch", "tensorflow", "cupy"), "nltk": ("scipy", "sklearn")}


@contextmanager
def uncollected() -> Iterator[None]:
    """Large imports make a million objects and no garbage. Looking for some would be a third of their time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def import_lightly() -> None:
    """Saves over a second. Only for a process of our own, since those features stay off in it."""
    modules: dict[str, object] = sys.modules  # type: ignore[assignment]
    for name, optional in _OPTIONAL.items():
        hidden = [other for other in optional if other not in modules]
        modules.update(dict.fromkeys(hidden))
        try:
            with uncollected():
                importlib.import_module(name)
        finally:
            for other in hidden:
                del modules[other]
