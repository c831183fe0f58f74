"""Imports are most of a small run. All but `uncollected` is only for a process of our own."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec, module_from_spec
from types import ModuleType, SimpleNamespace

_STEMMERS = ("nltk.stem.porter", "nltk.stem.snowball")


@contextmanager
def uncollected() -> Iterator[None]:
    """Large imports make a million objects and no garbage. Looking for some would be a third of their time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            gc.freeze()  # with `unfreeze`, this files them among the old without a look at each
            gc.unfreeze()
        gc.set_threshold(*thresholds)


def import_lightly() -> None:
    """spaCy and NLTK without the parts that scoring does not use, which are two seconds' worth."""
    with uncollected():
        if "spacy" not in sys.modules:
            with _hiding("torch", "tensorflow", "cupy"), _standing_in("spacy.cli.info", SimpleNamespace(info=None)):
                importlib.import_module("spacy")
        if not sys.modules.keys() & {"nltk", *_STEMMERS}:
            _import_stemmers()


def keep_pandas_from_arrow() -> None:
    """Arrow imports it to make its first array. After this it cannot give times in nanoseconds as Python's values."""
    import pyarrow as pa

    with _hiding("pandas"):
        pa.array([])


def _import_stemmers() -> None:
    """The package's own `__init__` imports all of NLTK, with SciPy and scikit-learn. A later import still gets that."""
    try:
        # Should a release of NLTK need more for them, they are imported in the usual way when they are wanted.
        with suppress(ImportError, AttributeError), _standing_in("nltk.corpus", SimpleNamespace(stopwords=None)):
            for package in ("nltk", "nltk.stem"):
                sys.modules[package] = _unrun(package)
            for name in _STEMMERS:
                importlib.import_module(name)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk" and name not in _STEMMERS]:
            del sys.modules[name]


def _unrun(package: str) -> ModuleType:
    if (spec := find_spec(package)) is None:
        raise ModuleNotFoundError(name=package)
    return module_from_spec(spec)


@contextmanager
def _standing_in(name: str, module: SimpleNamespace) -> Iterator[None]:
    sys.modules[name] = module  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[name]


@contextmanager
def _hiding(*names: str) -> Iterator[None]:
    """As if they were not installed, unless they are imported already."""

    def refuse(name: str, *_: object) -> None:
        if name in names:
            raise ModuleNotFoundError(name=name)

    sys.meta_path.insert(0, finder := SimpleNamespace(find_spec=refuse))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
