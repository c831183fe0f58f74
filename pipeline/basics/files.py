import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from summlens.pipeline.basics.errors import SummLensError

MANIFEST = "manifest.json"  # a folder with this and `scores` is a store


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "summlens"


@contextmanager
def writing_cache() -> Iterator[None]:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise SummLensError(
            f"The cache {cache_folder()} cannot be written: {error.strerror or error}. Set XDG_CACHE_HOME to another."
        ) from error


def marks_of(path: Path) -> list[str]:
    """Hashes of a file's place and of its content: it is known again after an edit or a move, and neither is told."""
    with path.open("rb") as file:
        content = file.read(1 << 20) + str(path.stat().st_size).encode()
    return [hashlib.sha256(part).hexdigest()[:16] for part in (os.fsencode(path.resolve()), content)]


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary path, and rename it into place, so that no reader meets half a file."""
    with scratch_folder(path.parent) as scratch, drafted(path, scratch) as draft:
        yield draft


@contextmanager
def drafted(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """The same without a lock, which a cluster's machines may not share. A store clears up its own drafts."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = (scratch or path.parent) / f".{uuid4().hex}.draft"  # Parquet readers pass over names that start with a dot
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the final name
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """It is locked for as long as it is in use, so that those of a killed process are known, and removed here."""
    parent.mkdir(parents=True, exist_ok=True)
    for other in parent.glob(".summlens-*.draft"):
        with suppress(OSError), _holding(other):  # a Timeout is one
            pass
    with _holding(scratch := parent / f".summlens-{uuid4().hex}.draft"):
        scratch.mkdir()
        yield scratch


@contextmanager
def _holding(scratch: Path) -> Iterator[None]:
    lock = FileLock(scratch.with_suffix(".lock"), timeout=0)
    lock.acquire()
    try:
        yield
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
