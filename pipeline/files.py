import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "summlens"


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary path, and rename it into place, so that no reader meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")  # Parquet readers pass over names that start with a dot
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
