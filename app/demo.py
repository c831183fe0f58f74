import hashlib
import shutil
from pathlib import Path
from tempfile import mkdtemp

from summlens.pipeline import DATA
from summlens.pipeline.files import cache_folder, writing_cache


def demo_store() -> Path:
    """A copy of the bundled store, so that labels made on it stay out of the installed package."""
    bundled = DATA / "demo" / "store"
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(bundled.rglob("*.*")))).hexdigest()[:8]
    copy = cache_folder() / f"demo-{version}"
    if not copy.exists():
        with writing_cache():
            Path(shutil.copytree(bundled, mkdtemp(dir=copy.parent), dirs_exist_ok=True)).rename(copy)
    return copy
