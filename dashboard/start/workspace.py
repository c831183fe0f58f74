"""The one folder that the browser may read and write. Every name from the browser is resolved here."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path
from typing import IO

from summlens.pipeline import DATA
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import MANIFEST, scratch_folder
from summlens.pipeline.formats.reading.decoding import format_of, unpacked
from summlens.pipeline.formats.reading.file_formats import READERS

UPLOAD_LIMIT = 10**9  # bytes
TOO_LARGE = f"The file is larger than {UPLOAD_LIMIT / 1e9:g} GB. Score it with the command, which has no limit."
UPLOADS, DEMO, ENDING = "uploads", "demo.summlens", ".summlens"
LINES = ".txt"  # a summary a line, which only an existing store can take
_FORMATS = (*READERS, ".zip", LINES)
_DEPTH, _MOST_FOLDERS, _MOST_FILES = 2, 300, 500  # it may be a home folder


def is_store(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST)  # noqa: PTH113  (Path's raises in a folder that may not be read)


class Workspace:
    """A folder of inputs and stores, or one store, whose name is then empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def _inside(self, name: str) -> Path:
        """Hidden names are refused too: they are other programs' business."""
        refusal = SummLensError(f"{name} is not in the folder that SummLens was started in.")
        if Path(name).is_absolute() or any(part.startswith(".") for part in Path(name).parts) or "\0" in name:
            raise refusal
        if not self._holds(self.folder / name):
            raise refusal
        return self.folder / name

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folder)

    def input(self, name: str) -> Path:
        if not os.path.isfile(path := self._inside(name)) or format_of(path) not in _FORMATS:  # noqa: PTH113
            raise SummLensError(f"There is no file of examples named {name}.")
        return path

    def store(self, name: str) -> Path:
        """Where a store is, or will be. A link in it could lead a reader or a writer out of the folder."""
        if name != Path(name).name or not (name or is_store(self.folder)) or len(os.fsencode(name)) > 200:
            raise SummLensError("Give the store a plain, short name, such as news.summlens.")
        path = self._inside(name)
        if is_store(path) and any(own.is_symlink() and not self._holds(own) for own in path.rglob("*")):
            raise SummLensError(f"{name or path.name} has a link that leads out of the folder.")
        return path

    def inputs(self) -> list[str]:
        def found() -> Iterator[Path]:
            for parent, folders, files in islice(os.walk(self.folder), _MOST_FOLDERS):
                here = Path(parent)
                is_deep = len(here.relative_to(self.folder).parts) >= _DEPTH
                folders[:] = [] if is_deep else sorted(own for own in folders if not own.startswith((".", "_")))
                if MANIFEST in files:
                    folders[:] = {UPLOADS}.intersection(folders) if here == self.folder else ()
                else:
                    yield from (here / name for name in sorted(files) if not name.startswith((".", "~$")))

        readable = (path for path in found() if format_of(path) in _FORMATS and self._holds(path))
        return [path.relative_to(self.folder).as_posix() for path in islice(readable, _MOST_FILES)]

    def stores(self) -> list[str]:
        """The latest first."""
        found = [path for path in self.folder.glob("[!.]*") if is_store(path) and self._holds(path / MANIFEST)]
        return [path.name for path in sorted(found, key=lambda path: -(path / MANIFEST).stat().st_mtime)]

    def new_store(self, input: str) -> str:
        names = _numbered(unpacked(Path(input)).stem, ENDING)
        return next(name for name in names if not os.path.lexists(self.folder / name))

    def receive(self, name: str, content: IO[bytes]) -> str:
        """Saves an upload, and gives its name. No file is replaced."""
        given = Path(re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).lstrip(". -"))
        if format_of(given) not in _FORMATS:
            raise SummLensError(f"{name} cannot be read. Give one of {', '.join(_FORMATS)}; it may be compressed.")
        stem = unpacked(given).stem
        with self.writing(), scratch_folder(folder := self._inside(UPLOADS)) as scratch:
            with (draft := scratch / "upload").open("wb") as file:
                shutil.copyfileobj(content, file, 1 << 20)
            paths = (folder / own for own in _numbered(stem, given.name.removeprefix(stem)) if own != MANIFEST)
            path = next(own for own in paths if not os.path.lexists(own) or self._is_copy(own, draft))
            if not path.exists():
                draft.rename(path)
        return f"{UPLOADS}/{path.name}"

    def _is_copy(self, path: Path, other: Path) -> bool:
        return self._holds(path) and path.is_file() and filecmp.cmp(path, other, shallow=False)

    def demo(self) -> str:
        if not os.path.lexists(copy := self.store(DEMO)):
            with self.writing(), scratch_folder(self.folder) as scratch:
                Path(shutil.copytree(DATA / "demo" / "store", scratch / DEMO)).rename(copy)
        return DEMO

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SummLensError(f"{self.folder} cannot be written: {error.strerror or error}.") from error


def _numbered(stem: str, ending: str) -> Iterator[str]:
    yield stem + ending
    yield from (f"{stem}-{number}{ending}" for number in count(2))
