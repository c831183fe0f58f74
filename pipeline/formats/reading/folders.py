"""Which files of a folder hold its examples. They are then read as if they had been named."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.files import MANIFEST
from summlens.pipeline.formats.reading.archives import is_archive, is_unpacked, members, on_disk
from summlens.pipeline.formats.reading.decoding import format_of
from summlens.pipeline.formats.reading.file_formats import READERS
from summlens.pipeline.formats.reading.instructions import Reading

TEXTS = (".txt", ".text", ".md")
_ABOUT = re.compile(r"(?:readme|licen[cs]e)(?:\.\w+)?|(?:config|dataset_infos?)\.json|thumbs\.db|desktop\.ini", re.I)
# As `datasets` names them.
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "dev", "val"], "validation"),
    **dict.fromkeys(["test", "testing", "eval", "evaluation"], "test"),
}
_SHARD = re.compile(r"data/(\w+)-\d{5}-of-\d{5}[^/]*")


@dataclass(frozen=True)
class Contents:
    chosen: list[Path]
    data: list[Path]  # with those of the other splits
    passed_over: list[Path]  # those that are in no other split either


def in_counting_order(path: Path) -> str:
    """So that part2 comes before part10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def files_under(folder: Path) -> list[Path]:
    """Without hidden files, and without the stores that were put there."""

    def refuse(error: OSError) -> None:
        raise SummLensError(f"{error.filename} cannot be read: {error.strerror}.")

    def walk() -> Iterator[Path]:
        seen = set()
        for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
            here = Path(parent)
            if here.resolve() in seen or (MANIFEST in names and "scores" in folders):
                folders.clear()
                continue
            seen.add(here.resolve())
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
            yield from (here / name for name in names if not name.startswith((".", "~$")))

    return with_members(sorted([folder] if is_archive(folder) else walk(), key=in_counting_order))


def texts_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if format_of(path) in TEXTS and not _ABOUT.fullmatch(path.name)]


def with_members(files: list[Path]) -> list[Path]:
    return [member for path in files for member in sorted(members(path), key=in_counting_order)]


def contents_of(folder: Path, how: Reading) -> Contents:
    sides = {path.resolve() for path in how.side_files}
    files = [own for own in files_under(folder) if not _ABOUT.fullmatch(own.name)]
    if sides:
        sides -= {folder.resolve(), *folder.resolve().parents}
        files = [own for own in files if sides.isdisjoint([on_disk(own).resolve(), *own.resolve().parents])]
    originals = [path for path in files if is_archive(folder) or not is_unpacked(path)]
    tables = [path for path in originals if format_of(path) in READERS]
    data = tables or [path for path in originals if format_of(path) in TEXTS]
    if not data:
        raise SummLensError(f"{folder} has no file that can be read: {', '.join([*READERS, *TEXTS])}.")
    how.heeded.update(["--split", "--config"])
    declared = _declared_splits(folder, how)
    splits = declared or _named_splits(folder, data) or {"train": data}
    if how.split not in splits and (how.split or len(splits) > 1):
        raise SummLensError(f"{folder} has the splits {', '.join(splits)}. Name one with --split.")
    chosen = splits[how.split] if how.split else next(iter(declared.values()), data)
    placed = {*chosen, *(path for own in splits.values() for path in own)}
    return Contents(chosen, list(dict.fromkeys(data + chosen)), [] if declared else sorted(set(files) - placed))


def _named_splits(folder: Path, files: list[Path]) -> dict[str, list[Path]]:
    """By the names of the folders, or else of the files."""
    splits = defaultdict(list)
    for path in files:
        name = path.relative_to(folder).as_posix()
        is_document = format_of(path) in TEXTS and path.name.partition(".")[0] not in SPLITS  # such as "road test"
        words = re.split(r"[-._ 0-9/]", name.rpartition("/")[0] if is_document else name)
        shard = _SHARD.fullmatch(name)
        if split := shard[1] if shard else next((SPLITS[word] for word in words if word in SPLITS), None):
            splits[split].append(path)
    return {split: splits[split] for split in dict.fromkeys([*SPLITS.values(), *splits]) if split in splits}


def _declared_splits(folder: Path, how: Reading) -> dict[str, list[Path]]:
    """As the card of a dataset from the hub gives them."""
    card = folder / "README.md"
    if not (how.config or (card.is_file() and re.search(rb"^configs:", card.read_bytes(), re.M))):
        return {}
    import datasets

    try:
        splits = datasets.load_dataset_builder(str(folder), how.config).config.data_files
    except Exception as error:
        raise SummLensError(f"The dataset {folder} cannot be opened: {str(error).strip().splitlines()[0]}") from error
    return {str(split): with_members(list(map(Path, names))) for split, names in splits.items()}
