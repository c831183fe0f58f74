"""What is made from a model once and kept: its conversion, and its tokenizer."""

import json
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from summlens.pipeline.basics.files import cache_folder, writing_cache

_CHECKSUMS = "checksums.json"


def kept(name: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled. One that is no longer as it was left is made again."""
    folder = cache_folder() / name
    if _is_intact(folder):
        return folder
    with writing_cache(), FileLock(cache_folder() / f".{name}.lock"):
        if not _is_intact(folder):  # another process may have been quicker
            with TemporaryDirectory(dir=cache_folder(), prefix=".") as scratch:
                (draft := Path(scratch) / name).mkdir()
                make(draft)
                (draft / _CHECKSUMS).write_bytes(_checksums(draft))
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
    return folder


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder)
    except OSError:
        return False


def _checksums(folder: Path) -> bytes:
    sums = {}
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUMS}):
        sums[path.name] = 0
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                sums[path.name] = zlib.crc32(block, sums[path.name])
    return json.dumps(sums).encode()
