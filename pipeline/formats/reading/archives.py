"""A zip file is read as a folder: its members have paths such as `news.zip/train.csv`."""

from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from summlens.pipeline.basics.errors import SummLensError


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def on_disk(path: Path) -> Path:
    """The file itself, or the archive that holds it."""
    return next(filter(is_archive, path.parents), path)


def members(path: Path) -> list[Path]:
    """Without hidden files. Any other file is its own only member."""
    if not is_archive(path):
        return [path]
    try:
        with ZipFile(path) as archive:
            names = [Path(own.filename.lstrip("/")) for own in archive.infolist() if not own.is_dir()]
    except (OSError, BadZipFile) as error:
        raise SummLensError(f"{path} cannot be read: {error}.") from error
    return [path / name for name in names if not any(part.startswith((".", "__")) for part in name.parts)]


def is_unpacked(path: Path) -> bool:
    """It is a member, and lies beside its archive too, as after a download."""
    if (archive := on_disk(path)) == path:
        return False
    return any((folder / path.relative_to(archive)).is_file() for folder in (archive.parent, archive.with_suffix("")))


def open_bytes(path: Path) -> IO[bytes]:
    if (holder := on_disk(path)) == path:
        return path.open("rb")
    try:
        with ZipFile(holder) as archive:  # the member keeps it open
            return archive.open(path.relative_to(holder).as_posix())
    except (KeyError, RuntimeError) as error:  # a password, or a method that Python lacks
        raise SummLensError(f"{path} cannot be read. Unpack {holder.name} first.") from error
