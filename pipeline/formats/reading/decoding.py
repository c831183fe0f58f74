"""A file's bytes, and its lines of text."""

import io
from collections.abc import Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import chardet
import pyarrow as pa

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.archives import open_bytes
from summlens.pipeline.formats.reading.instructions import Reading

_SAMPLE_BYTES = 4_000_000
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# What Excel writes. With their ISO cousins in the running, one of those is often taken for Windows-1252.
_CODE_PAGES = [*(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949)), "gb18030", "big5", "mac_roman"]
_WAY_OUT = "Save it as UTF-8, or name its encoding, such as --encoding cp1250."
_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def format_of(path: Path) -> str:
    return unpacked(path).suffix.lower()


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with open_bytes(path) as packed, _OPENERS.get(path.suffix.lower(), nullcontext)(packed) as file:
            yield file
    except FileNotFoundError:
        raise SummLensError(f"There is no file {path}.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile, zstd.ZstdError, pa.ArrowException) as error:
        raise SummLensError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def text_lines(path: Path, how: Reading, newline: str | None = None) -> Iterator[str]:
    encoding = how.encoding or how.detected.get(path) or how.detected.setdefault(path, _detect(path))
    try:
        with opened(path) as content, io.TextIOWrapper(content, encoding, newline=newline) as file:
            yield from (line.removeprefix("\ufeff") for line in file)  # files that were joined have several marks
    except (UnicodeError, LookupError) as error:
        raise SummLensError(f"{path} is not {encoding} text throughout ({error}).\n{_WAY_OUT}") from error


def guesses(how: Reading) -> list[str]:
    """Bytes that are not Unicode never say for sure what they are, so the user hears what they were taken for."""
    return [
        f"{path.name} is not UTF-8, and was read as {encoding}. If letters look wrong, set --encoding."
        for path, encoding in how.detected.items()
        if encoding.lower() not in _UNICODE
    ]


def _detect(path: Path) -> str:
    with opened(path) as file:
        sample = file.read(_SAMPLE_BYTES)
        if rest := file.readline():  # a sample that ended inside a character would pass for another encoding
            sample = (sample + rest)[: (len(sample) + len(rest)) // 2 * 2]
    guess = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_UNICODE + _CODE_PAGES)["encoding"]
    return "utf-8" if guess in ("ascii", None) else str(guess)  # None: control characters, as in a terminal's colours
