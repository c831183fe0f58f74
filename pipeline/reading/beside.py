"""Summaries in files of their own: line by line beside the sources, or joined to them by id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import REFERENCE
from summlens.pipeline.reading.columns import PREFIX, id_column, label_columns, output_column
from summlens.pipeline.reading.decoding import text_lines
from summlens.pipeline.reading.file_formats import READERS, format_of, read_file
from summlens.pipeline.reading.options import Reading
from summlens.pipeline.reading.records import Record, Table, to_json


@dataclass
class _Side:
    path: Path
    column: str
    texts: list[Any]
    by_id: dict[str, Any] | None  # emptied as its outputs find their examples

    @property
    def length(self) -> int:
        """Without the blank lines at its end."""
        return max((i for i, text in enumerate(self.texts, 1) if str(text or "").strip()), default=0)


def aligned_sources(files: list[Path], how: Reading) -> Table:
    def records(path: Path) -> Iterator[Record]:
        blanks = []  # those at the very end are no examples
        for number, line in enumerate(text_lines(path, how), 1):
            blanks.append(Record(f"{path}, line {number}", to_json({"document": line.rstrip("\n")})))
            if line.strip():
                yield from blanks
                blanks.clear()

    return Table(chain.from_iterable(map(records, files)))


def with_side_files(name: str, records: Iterable[Record] | None, how: Reading) -> Iterator[Record]:
    columns = [(path, PREFIX + REFERENCE) for path in how.reference_files]
    columns += [(path, PREFIX + system) for system, path in how.summary_files.items()]
    sides = [
        _read_side(path, column, how) for path, column in [*([(how.id_file, "id")] if how.id_file else []), *columns]
    ]
    if records is None:
        longest = max(sides, key=lambda side: side.length)
        name, ids = (
            str(longest.path),
            next((list(side.by_id) for side in sides if side.by_id and not how.id_file), None),
        )
        heads = [{"id": own} for own in ids] if ids else repeat({}, longest.length)
        records = (Record(f"{name}, example {number}", to_json(head)) for number, head in enumerate(heads, 1))

    count = 0
    for count, record in enumerate(records, 1):
        values, added = record.values(), dict[str, list[Any]]()
        own_id = values.get(id_column(list(values), how.id) or "")
        for side in sides:
            if side.column in values:
                raise SummLensError(f"{name} has {side.column} already, so {side.path} cannot be that too.")
            if side.by_id is not None:
                text = side.by_id.pop(str(count - 1 if own_id is None else own_id).strip(), None)
            else:
                text = side.texts[count - 1] if count <= len(side.texts) else None
            own_id = text if side.column == "id" else own_id
            added.setdefault(side.column, []).append(text)
        yield record.with_values({c: own[0] if len(own) == 1 else list(filter(None, own)) for c, own in added.items()})
    for side in sides:
        _check_used(side, name, count)


def _read_side(path: Path, column: str, how: Reading) -> _Side:
    if format_of(path) not in READERS:
        return _Side(path, column, [line.rstrip("\n") for line in text_lines(path, how)], None)
    rows = [record.values() for record in read_file(path, how).records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    key = id_column(names, how.id)
    text = output_column(str(path), [name for name in names if name != key], label_columns(rows), column)
    texts = [row.get(text) for row in rows]
    by_id = {str(row.get(key)).strip(): row.get(text) for row in rows} if key else None
    if by_id is not None and len(by_id) < len(rows):
        raise SummLensError(
            f"{path} has {len(rows):,} rows but {len(by_id):,} different ids, so they cannot be joined by id."
        )
    return _Side(path, column, texts, by_id)


def _check_used(side: _Side, name: str, count: int) -> None:
    if side.by_id:
        raise SummLensError(
            f"{len(side.by_id):,} of the {len(side.texts):,} ids in {side.path} are not in {name}, "
            f"such as {next(iter(side.by_id))!r}."
        )
    if side.by_id is None and not side.length <= count <= len(side.texts):
        raise SummLensError(
            f"{side.path} has {len(side.texts):,} lines or rows, but {name} has {count:,}.\n"
            "Without ids they are paired in order, so each text must be on one line, and none may be missing."
        )
