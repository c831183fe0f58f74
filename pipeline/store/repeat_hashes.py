"""The hashes behind the flags that span rows, so that adding examples need not read the earlier ones. Only a cache."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.basics.files import drafted
from summlens.pipeline.store.manifest import Manifest

FILE = "repeats.npz"


def save_hashes(folder: Path, manifest: Manifest, hashes: Mapping[str, NDArray[Any]]) -> None:
    with drafted(folder / FILE) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, of=_rows_and_method(manifest), **hashes)


def load_hashes(folder: Path, manifest: Manifest) -> dict[str, NDArray[Any]] | None:
    """None if they are missing, damaged or of other rows."""
    try:
        with np.load(folder / FILE) as file:
            return dict(file) if file["of"] == _rows_and_method(manifest) else None
    except OSError, EOFError, ValueError, KeyError, NotImplementedError, BadZipFile:
        return None


def _rows_and_method(manifest: Manifest) -> str:
    return repr((manifest.input, manifest.columns, manifest.systems, manifest.signature["method"]))
