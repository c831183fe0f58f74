"""Taking a folder for a run, without harm to what is in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.store.manifest import MANIFEST, TABLES, Manifest, differences, finished_shards, load_manifest

_LOCK = ".lock"


def check_folder(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        load_manifest(folder)  # another program's manifest is refused before anything is written beside it
    elif folder.is_file() or (folder.exists() and any(not _is_leftover(path) for path in folder.iterdir())):
        raise SummLensError(f"{folder} exists and is not a store. Give -o a new or empty folder.")


def _is_leftover(path: Path) -> bool:
    return path.name == _LOCK or path.match(".*.draft")


def claim_folder(folder: Path, wanted: Manifest, *, rescore: bool) -> None:
    """Starts a store, or takes up an earlier run of the same input and settings. Labels are never touched."""
    with writing(folder):
        if (folder / MANIFEST).exists():
            earlier = load_manifest(folder)
            difference = _difference(earlier, wanted)
            if not difference and not (rescore and len(finished_shards(folder)) == len(earlier.shards)):
                return
            if not rescore:
                raise SummLensError(
                    f"The store {folder} holds scores {difference}.\n"
                    "Give -o a new folder, or add --rescore to replace the scores and keep the labels."
                )
            for table in reversed(TABLES):
                if (folder / table).exists():
                    shutil.rmtree(folder / table)
        wanted.save(folder)


def _difference(earlier: Manifest, wanted: Manifest) -> str | None:
    if (earlier.input, earlier.columns) != (wanted.input, wanted.columns):
        return "of other rows or columns"
    keys = differences(earlier.signature, wanted.signature)
    return f"made with other settings ({', '.join(keys)})" if keys else None


def _remove_drafts(folder: Path) -> None:
    """A run or a worker that was killed leaves them."""
    for draft in folder.glob("**/.*.draft"):
        draft.unlink(missing_ok=True)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, timeout=0):
            _remove_drafts(folder)
            yield
            _remove_drafts(folder)
    except Timeout:
        raise SummLensError(f"Another run is writing to {folder}. Wait for it, or give -o another folder.") from None
    except OSError as error:
        raise SummLensError(
            f"The store {folder} cannot be written: {error.strerror or error}.\n"
            "What was finished is kept, and the same command goes on from there."
        ) from error
