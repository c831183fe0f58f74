"""What is made from a model once and kept: its conversion, its tokenizer, or its unpacked tables."""

import json
import shutil
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from summlens.pipeline.basics.files import cache_folder, writing_cache

_CHECKSUMS = "checksums.json"
_LARGE = 20 << 20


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


def once[T](make: Callable[[], T]) -> Callable[[], T]:
    """Makes it at the first call. Threads that call meanwhile wait for that one."""
    lock, remembered = threading.Lock(), cache(make)

    def made() -> T:
        with lock:
            return remembered()

    return made


def _is_intact(folder: Path) -> bool:
    """A large one is read once for as long as it stays untouched, since reading is a good part of a small run."""
    checked = folder.with_name(f".{folder.name}.checked")
    try:
        stats = {path.name: path.stat() for path in sorted(folder.iterdir())}
        marks = repr([(name, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()]).encode()
        if checked.exists() and checked.read_bytes() == marks:
            return True
        if (folder / _CHECKSUMS).read_bytes() != _checksums(folder):
            return False
    except OSError:
        return False
    if sum(stat.st_size for stat in stats.values()) > _LARGE:
        with suppress(OSError):  # a cache that is shared may be read-only
            checked.write_bytes(marks)
    return True


def _checksums(folder: Path) -> bytes:
    sums = {}
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUMS}):
        sums[path.name] = 0
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                sums[path.name] = zlib.crc32(block, sums[path.name])
    return json.dumps(sums).encode()
