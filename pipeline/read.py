"""Reads SummVis's JSONL: `document`, `summary:<system>`, an optional `id`, and any other columns."""

import hashlib
import json
import os
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import REFERENCE, Example, Metadata
from summlens.pipeline.repeats import Repeats

_PREFIX = "summary:"
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE](?:-[0-9]+|\+?[0-9]{1,2}))?")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Columns:
    """Which column holds what."""

    document: str
    summaries: dict[str, str]  # by system
    id: str | None
    metadata: list[str]


@dataclass(frozen=True)
class Input:
    path: Path
    columns: Columns
    sizes: list[tuple[int, int]]  # of each example: the characters of its source, and of its summaries
    fingerprint: str
    metadata: list[Metadata]
    repeats: dict[str, NDArray[np.bool_]]
    hashes: Sequence[int]  # of each record, to notice a file that changes under a run
    has_more: bool  # a limit left rows unread

    def __iter__(self) -> Iterator[Example]:
        records = _records(self.path)
        for row, expected in enumerate(self.hashes):
            line, record, values = next(records, (0, "", {}))
            if hash(record) != expected:
                raise SummLensError(f"{self.path} changed while it was being scored. Run again, with --rescore.")
            example = _example(row, f"{self.path}, line {line}", record, values, self.columns)
            for place, system in enumerate(example.summaries):
                example.flags[system] = [flag for flag, table in self.repeats.items() if table[row, place]]
            yield example


def read(
    path: Path,
    *,
    document: str | None = None,
    reference: str | None = None,
    summaries: Sequence[str] = (),
    id: str | None = None,
    limit: int | None = None,
) -> Input:
    """Goes through the whole file first, so that a fault on its last line is named before the long work starts."""
    if path.exists() and not path.is_file():
        raise SummLensError(f"{path} is a folder or a pipe. Give a JSONL file: it is read more than once.")
    names: dict[str, None] = {}
    for _, _, values in islice(_records(path), limit):
        names |= dict.fromkeys(values)
    if not names:
        raise SummLensError(f"{path} holds no examples.")
    columns = _choose_columns(path, list(names), document, reference, summaries, id)
    sizes, hashes = [], array("q")
    surveys = {name: _Survey() for name in columns.metadata}
    repeats = Repeats(list(columns.summaries))
    for row, (line, record, values) in enumerate(islice(_records(path), limit)):
        example = _example(row, f"{path}, line {line}", record, values, columns)
        sizes.append((len(example.document or ""), sum(len(text or "") for text in example.summaries.values())))
        repeats.add(example)
        hashes.append(hash(record))
        for name, value in example.metadata.items():
            surveys[name].add(value)
    metadata = [Metadata(name, bool(s.values) and s.numeric, bool(s.values) and s.few) for name, s in surveys.items()]
    has_more = limit is not None and any(islice(_lines(path), limit, None))
    fingerprint, flags = _fingerprint(path, len(sizes)), repeats.flags(len(sizes))
    return Input(path, columns, sizes, fingerprint, metadata, flags, hashes, has_more)


def has_fingerprint(path: Path, fingerprint: str, examples: int) -> bool:
    """Whether a file is, or starts with, the input of a store, wherever that has moved."""
    try:
        return _fingerprint(path, examples) == fingerprint
    except SummLensError:
        return False


def place_of(path: Path) -> str:
    """Knows a path again without saying it, since a store may be passed on."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


def _fingerprint(path: Path, examples: int) -> str:
    digest = hashlib.sha256()
    for _, record in islice(_lines(path), examples):
        digest.update(record.encode() + b"\n")
    return digest.hexdigest()[:16]


class _Survey:
    """Finds out whether a column can be an axis (it holds numbers) or a facet (it holds few, short values)."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.numeric = self.few = True

    def add(self, value: str | None) -> None:
        if value:
            self.numeric = self.numeric and bool(_NUMBER.fullmatch(value))
            if self.few:
                self.values.add(value)
                self.few = len(value) <= 80 and len(self.values) <= (20 if self.numeric else 1000)


# Numbers stay as they were typed, so that the id 1e5 does not become 100000.0. NaN is how pandas writes "missing".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def _records(path: Path) -> Iterator[tuple[int, str, dict[str, Any]]]:
    return ((number, record, _parse(record, f"{path}, line {number}")) for number, record in _lines(path))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if record := line.strip():
                    yield number, record
    except FileNotFoundError:
        raise SummLensError(f"There is no file {path}.") from None
    except OSError as error:
        raise SummLensError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SummLensError(f"{path} is not UTF-8 text. Save it as JSONL in UTF-8.") from error


def _parse(record: str, place: str) -> dict[str, Any]:
    try:
        values = _DECODER.decode(record)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
    else:
        if isinstance(values, dict):
            return {_clean(name): value for name, value in values.items()}
        problem = "is not a JSON object"
    raise SummLensError(
        f'{place} {problem}.\nEach line must be one example, such as {{"document": "...", "summary:reference": "..."}}'
    )


def _choose_columns(
    path: Path, names: list[str], document: str | None, reference: str | None, summaries: Sequence[str], id: str | None
) -> Columns:
    def missing(what: str, flag: str) -> SummLensError:
        spare = [name for name in names if name not in (document, "document", "id") and not name.startswith(_PREFIX)]
        return SummLensError(
            f"{path} has no {what}. Its columns are: {', '.join(names)}.\n"
            f"Name one with {flag}, for example: {flag} {(spare or names)[0]}"
        )

    asked = [("--document", document), ("--reference", reference), ("--id", id), *(("--summary", s) for s in summaries)]
    for flag, name in asked:
        if name is not None and name not in names:
            raise missing(f"column {name!r}", flag)
    if document is None and "document" not in names:
        raise missing("source column", "--document")

    reference = reference or next((name for name in names if name == _PREFIX + REFERENCE), None)
    systems = {REFERENCE: reference} if reference else {}
    for name in summaries or [name for name in names if name.startswith(_PREFIX)]:
        system = name.removeprefix(_PREFIX)
        if name != reference and systems.setdefault(system, name) != name:
            raise SummLensError(
                f"The columns {systems[system]!r} and {name!r} of {path} would both be the system {system!r}.\n"
                "Choose the outputs with --summary."
            )
    if not systems:
        raise missing("summary column (summary:reference, or summary:<system>)", "--summary")
    document, id = document or "document", id or ("id" if "id" in names else None)
    return Columns(document, systems, id, [name for name in names if name not in (document, id, *systems.values())])


def _example(row: int, place: str, record: str, values: dict[str, Any], columns: Columns) -> Example:
    def texts(column: str) -> list[str]:
        value = values.get(column)
        parts = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise SummLensError(f"{place}: {column} must be a text or a list of texts, but is {str(value)[:60]}")
        return [_clean(part) for part in parts]

    def joined(column: str) -> str | None:
        return "\n".join(parts) if (parts := texts(column)) else None

    summaries = {system: joined(column) for system, column in columns.summaries.items()}
    references = texts(columns.summaries[REFERENCE]) if REFERENCE in summaries else []
    if references:
        summaries[REFERENCE] = next(filter(str.strip, references), references[0])
    name = joined(columns.id) if columns.id else None
    metadata = {column: _cell(values.get(column)) for column in columns.metadata}
    return Example(row, name or str(row), joined(columns.document), summaries, references, metadata, record)


def _cell(value: Any) -> str | None:
    if value is None:
        return None
    return _clean(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _clean(text: str) -> str:
    """Scraped JSON can hold half a surrogate pair, which no file or tokenizer takes. The record keeps the original."""
    return _SURROGATE.sub("\ufffd", text)
