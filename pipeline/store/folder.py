"""Taking a folder for a run, without harm to what is in it.

Scores that are to replace others are made as a whole store of their own, in `.next`. One rename, to `.ready`, makes
that the store. Its parts are then moved up, and if a kill interrupts this, whoever comes next finishes it.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.basics.shell import command_line
from summlens.pipeline.store.manifest import TABLES, Manifest, differences, finished_shards, load_manifest

_LOCK, _NEXT, _READY = ".lock", ".next", ".ready"
_GLANCE = 0.5  # seconds that a run waits for the lock, which a reader takes for a moment to see if it is free


def check_folder(folder: Path) -> None:
    if (folder / MANIFEST).exists():
        load_manifest(folder)  # another program's manifest is refused before anything is written beside it
    elif folder.is_file() or (folder.exists() and any(not _is_leftover(path) for path in folder.iterdir())):
        raise SummLensError(f"{folder} exists and is not a store. Give -o a new or empty folder.")


def _is_leftover(path: Path) -> bool:
    return path.name == _LOCK or path.match(".*.draft")


def claim_folder(folder: Path, wanted: Manifest, *, rescore: bool) -> Path:
    """Where the shards go: the store itself, or its successor. An earlier run of the same is taken up.

    Call it while `writing`. Labels are never touched.
    """
    earlier = load_manifest(folder) if (folder / MANIFEST).exists() else None
    difference = _difference(earlier, wanted) if earlier else None
    if not earlier or (difference and not any(any((folder / table).glob("*.parquet")) for table in TABLES)):
        wanted.save(folder)
        return folder
    if not difference and not (rescore and len(finished_shards(folder)) == len(earlier.shards)):
        return folder
    if not rescore:
        raise SummLensError(
            f"The store {folder} holds scores {difference}.\n"
            f"To put more into it: summlens add {command_line(folder)} INPUT\n"
            "Or give -o a new folder, or add --rescore to replace the scores and keep the labels."
        )
    return claim_successor(folder, wanted)


def claim_successor(folder: Path, wanted: Manifest) -> Path:
    """Call it while `writing`. What an earlier try at the same has finished is kept."""
    successor = folder / _NEXT
    if not holds_manifest(successor, wanted):
        if successor.exists():
            (successor / MANIFEST).unlink(missing_ok=True)  # first, so that a kill leaves nothing to be taken up
            shutil.rmtree(successor)
        wanted.save(successor)
    return successor


def holds_manifest(folder: Path, manifest: Manifest) -> bool:
    try:
        return load_manifest(folder) == manifest
    except SummLensError:
        return False


def _difference(earlier: Manifest, wanted: Manifest) -> str | None:
    if (earlier.input, earlier.columns) != (wanted.input, wanted.columns):
        return "of other rows or columns"
    keys = differences(earlier.signature, wanted.signature)
    return f"made with other settings ({', '.join(keys)})" if keys else None


def promote_successor(folder: Path) -> None:
    """Call it while `writing`, once the successor has all its shards."""
    (folder / _NEXT).rename(folder / _READY)
    _move_up(folder)


def _move_up(folder: Path) -> None:
    """It can be cut off anywhere and begun again. The manifest goes last."""
    ready = folder / _READY
    if (ready / MANIFEST).exists():
        for table in TABLES:
            if (ready / table).exists():
                with suppress(FileNotFoundError):
                    (folder / table).rename(ready / f"old-{table}")
                (ready / table).rename(folder / table)
        (ready / MANIFEST).replace(folder / MANIFEST)
    if ready.exists():
        shutil.rmtree(ready)


def settle(folder: Path) -> None:
    """For readers: waits for a successor that is being moved up, or finishes the move."""
    while (folder / _READY / MANIFEST).exists():
        try:
            with suppress(Timeout), FileLock(folder / _LOCK, timeout=0.1):
                _move_up(folder)
        except OSError as error:
            raise SummLensError(
                f"The new scores of {folder} have yet to be moved into place, and it cannot be written: "
                f"{error.strerror or error}."
            ) from error


def is_being_written(folder: Path) -> bool:
    if not (folder / _LOCK).exists():
        return False
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except OSError as error:  # any other is a folder that nobody can write
        return isinstance(error, Timeout)


def _remove_drafts(folder: Path) -> None:
    """A run or a worker that was killed leaves them."""
    for draft in folder.glob("**/.*.draft"):
        draft.unlink(missing_ok=True)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, timeout=_GLANCE):
            _move_up(folder)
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
