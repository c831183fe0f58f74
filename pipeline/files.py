import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from summlens.pipeline.errors import SummLensError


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")  # Parquet readers pass over names that start with a dot
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the final name
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
