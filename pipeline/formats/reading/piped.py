"""Standard input and a shell's `<(...)`. They can be read only once and have no name, so they are saved under one."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from weakref import finalize
from zipfile import ZipFile, is_zipfile

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.decoding import opened, text_lines
from summlens.pipeline.formats.reading.grids import known_names
from summlens.pipeline.formats.reading.instructions import Reading

STDIN = "-"
_PACKINGS = {b"\x1f\x8b": ".gz", b"BZh": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}
_BINARY = {b"PAR1": ".parquet", b"\xff\xff\xff\xff": ".arrow"}


def _is_piped(name: Any) -> bool:
    """Not a named pipe, which would be waited on for ever if nothing writes to it."""
    if not isinstance(name, str | os.PathLike):
        return False
    return str(name) in (STDIN, "/dev/stdin") or (Path(name).parent.name == "fd" and Path(name).is_fifo())


@contextmanager
def saved_if_piped(given: Any, how: Reading) -> Iterator[tuple[Any, Reading]]:
    """The input and the options, with a file in place of each pipe."""
    names = list(given) if isinstance(given, list | tuple) else [given]
    pipes = [str(name) for name in (*names, *how.side_files) if _is_piped(name)]
    if not pipes:
        yield given, how
        return
    if len(set(pipes)) < len(pipes):
        raise SummLensError("A pipe can be read only once, and one is named twice.")
    with TemporaryDirectory() as folder:

        def saved(name: Any, *, may_be_lines: bool = True) -> Any:
            return _save(str(name), Path(folder), how, may_be_lines=may_be_lines) if _is_piped(name) else name

        try:
            names = [saved(name, may_be_lines=bool(how.side_files) or not how.needs_summaries) for name in names]
            yield (
                names if isinstance(given, list | tuple) else names[0],
                replace(
                    how,
                    reference_files=list(map(saved, how.reference_files)),
                    summary_files={system: saved(path) for system, path in how.summary_files.items()},
                    id_file=saved(how.id_file),
                ),
            )
        except SummLensError as error:
            raise SummLensError(re.sub(re.escape(folder + os.sep) + r"(\w+)[.\w]*", r"\1", str(error))) from error


def _save(name: str, folder: Path, how: Reading, *, may_be_lines: bool) -> Path:
    is_stdin = name in (STDIN, "/dev/stdin")
    if is_stdin and (sys.stdin is None or sys.stdin.isatty()):
        raise SummLensError("The input - is standard input, and nothing is piped to it.")
    stem = "stdin" if is_stdin else f"pipe{len(list(folder.iterdir())) + 1}"
    path = folder / stem
    try:
        with path.open("wb") as copy:
            if is_stdin:
                (kept := _kept(sys.stdin.buffer)).seek(0)
                shutil.copyfileobj(kept, copy)
            else:
                with Path(name).open("rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
    except OSError as error:
        raise SummLensError(f"A working copy of {stem} cannot be made: {error.strerror}.") from error
    packing = _ending_by_start(path, _PACKINGS)
    path = path.rename(folder / f"{stem}{packing}")
    return path.rename(folder / f"{stem}{_format(path, how, may_be_lines=may_be_lines)}{packing}")


@lru_cache(1)
def _kept(stream: IO[bytes]) -> IO[bytes]:
    """A command may read its input again in another way, as `add` does when it finds no source."""
    copy = TemporaryFile()  # noqa: SIM115
    finalize(stream, copy.close)
    shutil.copyfileobj(stream, copy)
    return copy


def _ending_by_start(path: Path, endings: dict[bytes, str]) -> str:
    with opened(path) as file:
        start = file.read(8)
    return next((ending for mark, ending in endings.items() if start.startswith(mark)), "")


def _format(path: Path, how: Reading, *, may_be_lines: bool) -> str:
    if ending := _ending_by_start(path, _BINARY):
        return ending
    if is_zipfile(path):
        with ZipFile(path) as archive:
            return ".xlsx" if "xl/workbook.xml" in archive.namelist() else ".zip"
    lines = list(islice(filter(str.strip, text_lines(path, replace(how, detected={}))), 20)) or [""]
    if re.match(r'\s*(?:\{\s*(?:"|$)|\[\s*(?:[{\["]|$))', lines[0]):
        return ".json"
    if may_be_lines and not known_names(re.split(r'[,;\t|"]', lines[0].strip()), how):
        return ".txt"
    return ".tsv" if "\t" in lines[0] else ".csv"
