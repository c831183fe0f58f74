import hashlib
import shutil
from pathlib import Path

from summlens.pipeline import DATA
from summlens.pipeline.basics.files import cache_folder, scratch_folder, writing_cache


def demo_store() -> Path:
    """A copy of the bundled store, so that labels made on it stay out of the installed package."""
    bundled = DATA / "demo" / "store"
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(bundled.rglob("*.*")))).hexdigest()[:8]
    copy = cache_folder() / f"demo-{version}"
    if not copy.exists():
        with writing_cache(), scratch_folder(copy.parent) as scratch:
            Path(shutil.copytree(bundled, scratch / "store")).rename(copy)
    return copy
