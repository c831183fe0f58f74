"""Summaries in files of their own: line by line beside the sources, or joined to them by id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import REFERENCE
from summlens.pipeline.formats.reading.archives import members
from summlens.pipeline.formats.reading.batches import KEY, Results, answer_of, is_result
from summlens.pipeline.formats.reading.chats import FINISH_REASONS, Answer, answer_in, is_length_limit
from summlens.pipeline.formats.reading.columns import (
    PREFIX,
    holds_keys,
    id_column,
    output_column,
    sounds_like_id,
    source_columns,
)
from summlens.pipeline.formats.reading.decoding import format_of, text_lines
from summlens.pipeline.formats.reading.fields import flattened
from summlens.pipeline.formats.reading.file_formats import READERS, read_file
from summlens.pipeline.formats.reading.folders import texts_under
from summlens.pipeline.formats.reading.instructions import Reading
from summlens.pipeline.formats.reading.pairing import ROW_NUMBER, find_link
from summlens.pipeline.formats.reading.records import Record, Spool, to_json
from summlens.pipeline.formats.reading.text_files import by_name, name_of, text_of_file


class _Truncated(str):
    """An answer that the length limit cut off."""


@dataclass(frozen=True)
class _Side:
    path: Path
    column: str
    texts: list[Any]
    rows: list[dict[str, Any]] = field(default_factory=list)  # of a table: all but the texts
    files: list[Path] = field(default_factory=list)  # of a folder

    @property
    def length(self) -> int:
        """Without the blank lines at its end."""
        return max((i for i, text in enumerate(self.texts, 1) if str(text or "").strip()), default=0)

    @property
    def names(self) -> list[str]:
        return _names(self.rows)


@dataclass(frozen=True)
class _Examples:
    """What the files of summaries are paired with."""

    name: str
    spool: Spool
    names: list[str]
    id: str | None

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (flattened(record.values()) for record in self.spool)


def with_side_files(name: str, records: Iterable[Record] | None, how: Reading) -> Iterator[Record]:
    columns = [(path, PREFIX + REFERENCE) for path in how.reference_files]
    columns += [(path, PREFIX + system) for system, path in how.summary_files.items()]
    sides = [_read_side(path, column, how) for path, column in columns]
    is_alone = records is None
    if records is None:
        name, records = _from_sides(sides, how)
    examples = _spooled(name, records, how)
    if how.id_file:
        ids = _texts_for(_read_side(how.id_file, "id", how), examples, how)
        named = (record.with_values({"id": own}) for record, own in zip(examples.spool, ids, strict=True))
        examples = _spooled(name, named, how)

    found: dict[str, list[list[Any]]] = {}
    for side in sides:
        found.setdefault(side.column, []).append(_texts_for(side, examples, how))
    for i, record in enumerate(examples.spool):
        added = {c: own[0][i] if len(own) == 1 else [texts[i] for texts in own if texts[i]] for c, own in found.items()}
        truncated = [column for column, text in added.items() if isinstance(text, _Truncated)]
        added |= {f"{FINISH_REASONS[0]}:{column.removeprefix(PREFIX)}": "length" for column in truncated}
        yield (record.only({"id"}) if is_alone else record).with_values(added)


def _from_sides(sides: list[_Side], how: Reading) -> tuple[str, Iterator[Record]]:
    """Where there is no source, the first file with ids says what the examples are, or else the longest."""
    keyed = [side for side in sides if id_column(side.names, how.id) and not how.id_file]
    first = keyed[0] if keyed else max(sides, key=lambda side: max(side.length, len(side.rows)))
    heads = first.rows or [{}] * first.length
    if key := id_column(first.names, how.id):
        heads = [
            ({"id": _id(row.get(key))} if keyed else {}) | {n: v for n, v in row.items() if n not in (key, "id")}
            for row in heads
        ]
    heads = [{name: value for name, value in row.items() if not name.startswith(PREFIX)} for row in heads]
    return str(first.path), (Record(f"{first.path}, example {i}", to_json(row)) for i, row in enumerate(heads, 1))


def _spooled(name: str, records: Iterable[Record], how: Reading) -> _Examples:
    spool, names = Spool(), dict[str, None]()
    for record in records:
        names.update(dict.fromkeys(flattened(record.checked())))
        spool.add(record)
    return _Examples(name, spool, list(names), id_column(list(names), how.id))


def _names(rows: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _id(value: Any) -> str:
    return str(value).strip()


def _read_side(path: Path, column: str, how: Reading) -> _Side:
    if path.is_dir() or len(inner := members(path)) != 1:
        if not (files := texts_under(path)):
            raise SummLensError(f"{path} has no .txt or .md file. Name one of its files, unpacked.")
        texts = [text_of_file(file, how) for file in files]
        return _Side(path, column, texts, [{"id": name_of(file, path)} for file in files], files)
    if format_of(path := inner[0]) not in READERS:
        return _Side(path, column, [line.rstrip("\n") for line in text_lines(path, how)])
    rows = [record.checked() for record in read_file(path, how).records]
    if not rows:
        raise SummLensError(f"{path} holds no examples.")
    if column != "id" and is_result(rows[0]):
        rows = [record.values() for record in Results(read_file(path, how).records)]
        answers = [_Truncated(own.text) if own.text and own.is_truncated else own.text for own in map(answer_of, rows)]
        return _Side(path, column, answers, [{KEY: row[KEY]} for row in rows])
    key = id_column(names := _names(rows), how.id)
    if column == "id" and key:
        return _Side(path, column, [row.get(key) for row in rows])
    text = output_column(str(path), [name for name in names if name != key] or names, rows, column)
    if column != "id" and holds_keys(text, rows, how):
        raise SummLensError(
            f"{path} has no column of summaries: {text} holds ids, numbers or single words.\n"
            "If those are the summaries, name that column summary."
        )
    return _Side(path, column, [_summary(row.pop(text, None), row) for row in rows], rows)


def _summary(cell: Any, row: dict[str, Any]) -> Any:
    """Of a chat or an API's response, only the answer is kept."""
    answer = answer_in(cell) or Answer(cell)
    is_truncated = answer.is_truncated or any(is_length_limit(row.get(name)) for name in FINISH_REASONS)
    return _Truncated(answer.text) if is_truncated and isinstance(answer.text, str) else answer.text


def _texts_for(side: _Side, examples: _Examples, how: Reading) -> list[Any]:
    """One for each example."""
    if side.column in examples.names:
        raise SummLensError(f"{examples.name} has {side.column} already, so {side.path} cannot be that too.")
    if side.files and examples.id:
        ids = [_id(values.get(examples.id)) for values in examples]
        paths, texts = by_name(side.path, side.files, set(ids)), dict(zip(side.files, side.texts, strict=True))
        return [texts[paths[own]] if own in paths else None for own in ids]
    count, names = len(examples.spool), side.names
    key = examples.id if examples.id in names else id_column(names, how.id)
    if key and examples.id:
        return _joined(side, key, examples, examples.id, how)
    link = find_link(side.path, side.rows, examples, count, examples.id)
    fits = side.length <= count <= len(side.texts)
    if link and link.is_sure and not (link.is_in_order and fits):
        return _joined(side, link.own, examples, link.theirs, how)
    if key and not (link and link.is_sure):
        return _joined(side, key, examples, ROW_NUMBER, how)
    if not fits:
        raise SummLensError(
            f"{side.path} has {len(side.texts):,} lines or rows, but {examples.name} has {count:,}.\n"
            "Without ids they are paired in order, so each text must be on one line, and none may be missing."
        )
    if not link and (unused := next(filter(sounds_like_id, names), None)):
        how.notes.append(f"{side.path.name} was paired in order, as its column {unused} identifies no example.")
    return side.texts[:count]


def _joined(side: _Side, own: str, examples: _Examples, theirs: str, how: Reading) -> list[Any]:
    by_id = {_id(row.get(own)): text for row, text in zip(side.rows, side.texts, strict=True)}
    if len(by_id) < len(side.rows):
        raise SummLensError(
            f"{side.path} has {len(side.rows):,} rows but {len(by_id):,} different ids in {own}, "
            "so they cannot be joined by id."
        )
    source_names, sources, texts = source_columns(examples.names, how), dict[str, int](), []
    for number, values in enumerate(examples):
        key = _id(number if values.get(theirs) is None else values[theirs])
        source = [values[name] for name in source_names if values.get(name)]
        if key in by_id and sources.setdefault(key, mark := hash(str(source))) != mark and source:
            raise SummLensError(
                f"{examples.name} has different sources with the id {key!r}, so {side.path} cannot be joined by id."
            )
        texts.append(by_id.get(key))
    if unknown := [key for key in by_id if key not in sources]:
        raise SummLensError(
            f"{len(unknown):,} of the {len(by_id):,} ids in {side.path} are not in {examples.name}, "
            f"such as {unknown[0][:80]!r}."
        )
    return texts
