"""Where records come from: files, patterns, folders, a DataFrame, `datasets`, or the hub."""

import glob
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.archives import members, on_disk
from summlens.pipeline.formats.reading.batches import is_request, is_result, joined_batch
from summlens.pipeline.formats.reading.columns import text_names
from summlens.pipeline.formats.reading.decoding import format_of, unpacked
from summlens.pipeline.formats.reading.file_formats import READERS, read_file
from summlens.pipeline.formats.reading.folders import (
    SPLITS,
    contents_of,
    files_under,
    in_counting_order,
    texts_under,
    with_members,
)
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.records import Record, Table, numbered
from summlens.pipeline.formats.reading.text_files import one_a_file, one_a_line, paired_by_name

_MOST_COLUMNS = 10_000
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")


@dataclass(frozen=True)
class Origin:
    name: str
    table: Table | None  # None where there are only files of summaries
    files: list[Path]  # no output may replace one of these
    file_names: dict[str, str] = field(default_factory=dict)  # by path, where several were named


def open_origin(given: Any, how: Reading) -> Origin:
    if "pandas" in sys.modules and isinstance(given, sys.modules["pandas"].DataFrame):
        return Origin("DataFrame", _frame(given), [])
    if type(given).__module__.startswith("datasets."):
        return Origin("dataset", _dataset("The dataset", given, how), [])
    names = [given] if isinstance(given, str | PathLike) else [] if given is None else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str | PathLike) for name in names):
        raise SummLensError(
            f"A {type(given).__name__} cannot be scored. Give paths, a DataFrame or a `datasets` Dataset."
        )
    if not names:
        if not (side := [*how.summary_files.values(), *how.reference_files]):
            raise SummLensError("There is nothing to score. Give an input, or --reference-file and --summary-file.")
        return Origin(str(side[0]), None, [])
    if len(names) == 1 and (Path(names[0]).is_dir() or len(members(Path(names[0]))) != 1):
        return _folder(Path(names[0]), how)
    if all(Path(name).is_dir() for name in names):
        return _folders([Path(name) for name in names], how)
    if len(names) == 1 and _is_on_hub(str(names[0]), how):
        return Origin(str(names[0]), _from_datasets(str(names[0]), how, is_saved=False), [])
    if not (files := [path for name in names for path in _expanded(str(name))]):
        raise SummLensError(f"{names[0]} holds no examples.")
    if len(files) == 1:
        return Origin(str(files[0]), _files(files, how), files)
    stems = {str(path): unpacked(path).stem for path in files}
    file_names = stems if len(set(stems.values())) == len(stems) else {path: path for path in stems}
    table = _files(files, how)
    return Origin(f"{files[0]} and {len(files) - 1} more", table, files, {} if table.is_joined else file_names)


def _folders(folders: list[Path], how: Reading) -> Origin:
    texts = {folder: texts_under(folder) for folder in folders}
    if empty := [folder for folder, files in texts.items() if not files]:
        raise SummLensError(f"{empty[0]} has no .txt or .md file. Several folders are paired by the names of those.")
    return Origin(str(folders[0]), paired_by_name(texts, how), list(chain.from_iterable(texts.values())))


def _folder(folder: Path, how: Reading) -> Origin:
    if any((folder / mark).exists() for mark in ("state.json", "dataset_dict.json")):
        return Origin(str(folder), _from_datasets(str(folder), how, is_saved=True), files_under(folder))
    contents = contents_of(folder, how)
    if left := contents.passed_over:
        more = f" and {len(left) - 3:,} more" if len(left) > 3 else ""
        names = ", ".join(str(path.relative_to(folder)) for path in left[:3])
        how.notes.append(f"These files of {folder} were not read: {names}{more}.")
    files = _only_files(contents.chosen)
    if all(format_of(path) in READERS or path.name.partition(".")[0] in SPLITS for path in files):
        return Origin(str(folder), _files(files, replace(how, split=None)), contents.data)
    return Origin(str(folder), one_a_file(folder, files, how), contents.data)


def _files(files: list[Path], how: Reading) -> Table:
    may_be_sources = how.summary_files or how.reference_files or not how.needs_summaries
    if may_be_sources and not any(format_of(path) in READERS for path in files):
        return one_a_line(files, how)
    tables = [read_file(path, how) for path in files]
    schema = tables[0].schema if all(table.schema == tables[0].schema for table in tables) else None
    if len(files) == 1:
        return tables[0]
    # Each file is opened again in its turn, as a thousand at once would be too many.
    firsts = {i: first for i in range(len(files)) for first in islice(tables.pop(0).records, 1)}
    requests = [i for i, first in firsts.items() if is_request(first.values())]
    results = [i for i, first in firsts.items() if is_result(first.values())]

    def records_in(chosen: Iterable[int]) -> Iterator[Record]:
        return chain.from_iterable(read_file(files[i], how).records for i in chosen)

    if requests and results and len(requests) + len(results) == len(firsts):
        return Table(joined_batch(records_in(requests), records_in(results), how), is_joined=True)
    _require_alike(list(firsts.values()), how)
    return Table(records_in(firsts), schema)


def _require_alike(firsts: list[Record], how: Reading) -> None:
    names = [(record.place, text_names(record.values(), how)) for record in firsts]
    for place, own in names:
        if own != names[0][1]:
            raise SummLensError(
                f"{names[0][0]} has the columns {', '.join(names[0][1]) or 'no text'}, "
                f"but {place} has {', '.join(own) or 'no text'}.\n"
                "Name them alike, or score the files apart. A file of summaries alone takes --summary-file NAME=FILE."
            )


def _is_on_hub(name: str, how: Reading) -> bool:
    """Only with --split, so that a mistyped path is never sent anywhere."""
    path = Path(name)
    is_local = path.exists() or format_of(path) in READERS or (path.parent != Path() and path.parent.exists())
    return bool(how.split and _HUB_NAME.fullmatch(name) and not is_local)


def _expanded(name: str) -> list[Path]:
    found = [name] if Path(name).exists() else glob.glob(name, recursive=True)  # noqa: PTH207
    paths = sorted(map(Path, found), key=in_counting_order)
    if not paths:
        hint = " For a dataset on the hub, add --split." if _HUB_NAME.fullmatch(name) and not Path(name).suffix else ""
        raise SummLensError(f"There is no file {name}.{hint}")
    return _only_files(with_members(paths))


def _only_files(paths: list[Path]) -> list[Path]:
    if odd := [path for path in paths if not on_disk(path).is_file()]:
        raise SummLensError(f"{odd[0]} is a folder, a pipe or a broken link. Give files.")
    return paths


def _frame(frame: Any) -> Table:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.rename(columns=str)
    if not frame.columns.is_unique:
        raise SummLensError(
            f"The DataFrame has more than one column named {frame.columns[frame.columns.duplicated()][0]!r}."
        )

    def rows() -> Iterator[dict[str, Any]]:
        for first in range(0, len(frame), 1000):
            part = frame.iloc[first : first + 1000]
            yield from part.astype(object).where(part.notna(), None).to_dict("records")

    typed = frame.select_dtypes(["number", "datetime", "datetimetz"], exclude=["timedelta", "complex"])
    return Table(numbered("The DataFrame", rows()), pa.Schema.from_pandas(typed, preserve_index=False))


def _dataset(name: str, dataset: Any, how: Reading) -> Table:
    if isinstance(dataset, dict):
        how.heeded.add("--split")
        if how.split not in dataset and (how.split or len(dataset) > 1):
            raise SummLensError(f"{name} has the splits {', '.join(dataset)}. Name one with --split.")
        dataset = dataset[how.split or next(iter(dataset))]

    def rows() -> Iterator[Any]:
        try:
            yield from dataset.with_format(None)
        except Exception as error:  # a stream fails in the ways of whatever is under it
            raise SummLensError(f"{name} could not be read to its end: {error}") from error

    return Table(numbered(name, rows()), dataset.features.arrow_schema if dataset.features else None)


def _from_datasets(name: str, how: Reading, *, is_saved: bool) -> Table:
    import datasets

    datasets.disable_progress_bars()
    try:
        found = datasets.load_from_disk(name) if is_saved else _streamed(name, how)
    except Exception as error:
        raise SummLensError(f"The dataset {name} cannot be opened: {str(error).strip().splitlines()[0]}") from error
    return _dataset(name, found, how)


def _streamed(name: str, how: Reading) -> Any:
    import datasets

    how.heeded.add("--config")
    builder = datasets.load_dataset_builder(name, how.config)
    if builder.name == "csv":  # pandas would guess at types, and make 7 of the id 007
        builder.config.converters = dict.fromkeys(range(_MOST_COLUMNS), lambda cell: cell or None)
        builder.config.na_filter = False
        builder.config.features = builder.info.features = None
    return builder.as_streaming_dataset()
