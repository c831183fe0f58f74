"""Plain text: one source a line, or one a file, with the summaries in files of the same names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.archives import is_archive
from summlens.pipeline.formats.reading.columns import PREFIX, is_like, like, listed
from summlens.pipeline.formats.reading.decoding import text_lines, unpacked
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, Table, to_json

_OF_SOURCES = r"(?:document|doc|article|source|src|text|transcript|dialogue|input|original|paper|report)s?|stories"
_OF_SUMMARIES = r"summary|summaries|(?:output|prediction|candidate)s?|generated"
_OF_REFERENCES = r"(?:reference|ref|target|abstract|highlight)s?\d*|gold"
_ROLE_IN_NAME = re.compile(
    rf"[-_. ](?:{_OF_SOURCES}|{_OF_SUMMARIES}|{_OF_REFERENCES}|sum|summ|txt|md)$"
    rf"|(?<![^/])(?:{_OF_SOURCES}|{_OF_SUMMARIES}|{_OF_REFERENCES}|sum|summ)[-_. ]?(?=\d)|(?<![^/])summary[-_. ]",
    re.I,
)


def one_a_line(files: list[Path], how: Reading) -> Table:
    def records(path: Path) -> Iterator[Record]:
        blanks = []  # those at the very end are no examples
        for number, line in enumerate(text_lines(path, how), 1):
            blanks.append(Record(f"{path}, line {number}", to_json({"document": line.rstrip("\n")})))
            if line.strip():
                if len(blanks) > 1 and len(files) > 1 and not how.side_files:  # which would have to be as long
                    raise SummLensError(
                        f"{path} has paragraphs, and files that are named hold one source a line.\n"
                        "If each file is one source, give their folder."
                    )
                yield from blanks
                blanks.clear()

    return Table(chain.from_iterable(map(records, files)))


def one_a_file(folder: Path, files: list[Path], how: Reading) -> Table:
    """With the summaries in the folders beside that of the sources, if there are such."""
    inner: dict[Path, list[Path]] = defaultdict(list)
    for path in files:
        parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
        inner[folder / parts[0] if len(parts) > 1 else folder].append(path)
    if len(inner) == 1 and folder not in inner and is_archive(folder):  # a folder that was zipped
        [(only, own)] = inner.items()
        if _sources_among({only / path.relative_to(only).parts[0] for path in own}):
            return one_a_file(only, own, how)
    if len(inner) > 1 and _sources_among(inner.keys() - {folder}):
        if loose := inner.pop(folder, None):
            how.notes.append(f"These files of {folder} were not read: {listed([path.name for path in loose])}.")
        return paired_by_name(inner, how)
    return paired_by_name({folder: files}, how)


def paired_by_name(folders: dict[Path, list[Path]], how: Reading) -> Table:
    """The folder that is named as sources are, or else the first, holds those. Each of the others holds summaries."""
    sources = _sources_among(folders) or next(iter(folders))
    documents = [(name_of(path, sources), path) for path in folders[sources]]
    names = {name for name, _ in documents}
    columns: dict[str, dict[str, Path]] = {}
    for folder in (own for own in folders if own != sources):
        for column, (root, files) in _systems_in(folder, folders[folder], names).items():
            if column in columns:
                raise SummLensError(f"Two folders would be {column}. Name each with --summary-file NAME=FOLDER.")
            columns[column] = by_name(root, files, names)

    def record(name: str, path: Path) -> Record:
        own_id = {} if how.id_file else {"id": name}
        summaries = {column: text_of_file(own[name], how) if name in own else None for column, own in columns.items()}
        return Record(str(path), to_json(own_id | {"document": text_of_file(path, how)} | summaries))

    return Table(record(name, path) for name, path in documents)


def text_of_file(path: Path, how: Reading) -> str:
    return "".join(text_lines(path, how)).rstrip("\n")


def name_of(path: Path, folder: Path) -> str:
    return unpacked(path.relative_to(folder) if path.is_relative_to(folder) else path).with_suffix("").as_posix()


def by_name(folder: Path, files: list[Path], names: Collection[str]) -> dict[str, Path]:
    """The summaries in a folder, by the names of their sources. `7.summary.txt` belongs to `7.txt` or `7.source.md`."""
    by_stem = {_ROLE_IN_NAME.sub("", name): name for name in names}
    found: dict[str, Path] = {}
    for path in files:
        own = name_of(path, folder)
        if (name := own if own in names else by_stem.get(_ROLE_IN_NAME.sub("", own))) is None:
            raise SummLensError(f"{path} has no source of that name. Those have names such as {min(names)}.")
        if found.setdefault(name, path) != path:
            raise SummLensError(f"{found[name]} and {path} are both summaries of {name}. Keep one.")
    return found


def _words(folder: Path) -> list[str]:
    return re.split(r"[\W_]+", folder.name.lower())


def _sources_among(folders: Collection[Path]) -> Path | None:
    others = {own for own in folders if like(_words(own), _OF_SUMMARIES, _OF_REFERENCES)}
    rest = [own for own in folders if own not in others]
    named = [own for own in rest if like(_words(own), _OF_SOURCES)]
    found = named or (rest if others else [])
    return found[0] if len(found) == 1 else None


def _systems_in(folder: Path, files: list[Path], names: Collection[str]) -> dict[str, tuple[Path, list[Path]]]:
    """By column. A folder holds one system's summaries, or a folder for each system."""
    relative = [name_of(path, folder) for path in files]
    if all("/" in name and name not in names for name in relative) and any(
        n.partition("/")[2] in names for n in relative
    ):
        inner: dict[Path, list[Path]] = defaultdict(list)
        for name, path in zip(relative, files, strict=True):
            inner[folder / name.partition("/")[0]].append(path)
        return {_column(own): (own, paths) for own, paths in inner.items()}
    return {_column(folder): (folder, files)}


def _column(folder: Path) -> str:
    if like(_words(folder), _OF_REFERENCES):
        return REFERENCE + re.sub(r".*\D", "", folder.name)
    return (
        "summary"
        if is_like(folder.name, "summary|summaries")
        else PREFIX + (folder.stem if is_archive(folder) else folder.name)
    )
