"""Which rows of a file of summaries go with which examples, where it has no column with the usual name of an id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.columns import is_index, sounds_like_id

ROW_NUMBER = "the row's number"
_FROM_ONE = "the row's number from 1"
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]*)?")


@dataclass
class _Column:
    keys: list[int | None] = field(default_factory=list)  # hashes, as a column may hold the sources
    is_numeric: bool = True

    @property
    def distinct(self) -> set[int | None]:
        return set(self.keys) - {None}

    @property
    def counts_rows(self) -> bool:
        return any(self.keys == _counter(start, len(self.keys)).keys for start in (0, 1))


def _counter(start: int, length: int) -> _Column:
    return _Column([hash(str(number)) for number in range(start, start + length)])


def _columns(rows: Iterable[dict[str, Any]]) -> dict[str, _Column]:
    columns: dict[str, _Column] = defaultdict(_Column)
    for i, row in enumerate(rows):
        for name, value in row.items():
            column, text = columns[name], "" if value is None else str(value).strip()
            if _NUMBER.fullmatch(text):  # after a round trip through pandas, 007 is 7 or 7.0
                text = re.sub(r"^0+(?=[0-9])|\.0*$", "", text)
            elif text:
                column.is_numeric = False
            column.keys += [None] * (i - len(column.keys)) + [hash(text) if text else None]
    return columns


@dataclass(frozen=True)
class Link:
    own: str  # a column of the file of summaries
    theirs: str  # the column of the input that has the same values
    is_sure: bool  # numbers can agree by chance
    is_in_order: bool


def find_link(
    path: Path, rows: list[dict[str, Any]], examples: Iterable[dict[str, Any]], count: int, input_id: str | None
) -> Link | None:
    """The link that decides, if there is one. `rows` are without their summaries."""
    if not (own := _columns(rows)):
        return None
    theirs = _columns(examples)
    if input_id and any(_columns([{input_id: name}])[input_id].keys[0] in theirs[input_id].distinct for name in own):
        raise SummLensError(f"{path} has no header: its first row holds an id. Add one, such as: id,prediction")
    theirs |= {ROW_NUMBER: _counter(0, count), _FROM_ONE: _counter(1, count)}
    links = list(_links(own, theirs, input_id))
    links.sort(key=lambda link: (not link.is_sure, link.theirs != input_id, link.theirs != link.own))
    if links and not any(link.is_sure or link.is_in_order for link in links):
        raise SummLensError(
            f"In {path}, {links[0].own!r} has the values of {links[0].theirs!r} in the input, in another order.\n"
            "To join by it, name it id in both. To pair the rows in order, take it out."
        )
    return next(iter(links), None)


def _links(own: dict[str, _Column], theirs: dict[str, _Column], input_id: str | None) -> Iterator[Link]:
    values_of = {name: column.distinct for name, column in theirs.items()}
    for name, column in own.items():
        values = column.distinct
        if 2 * len(values) <= len(column.keys) and column.is_numeric:
            continue
        for other, known in values_of.items():
            keys = theirs[other].keys
            if 2 * len(values & known) <= len(values) or 2 * len(known) <= len(keys):
                continue
            is_in_order = all(key not in known or keys[i : i + 1] == [key] for i, key in enumerate(column.keys))
            is_sure = not column.is_numeric
            if column.is_numeric:
                is_position = other in (ROW_NUMBER, _FROM_ONE)
                if column.counts_rows and (is_position or theirs[other].counts_rows):
                    continue  # says no more than the order does
                is_their_id = other == (input_id or ROW_NUMBER) or (not is_position and sounds_like_id(other))
                is_key = sounds_like_id(name) or is_index(name)
                is_sure = (sounds_like_id(name) and is_their_id and values <= known) or (
                    name == other and is_key and not column.counts_rows
                )
                is_reordering = values == known and len(values) == len(column.keys) and (is_key or not is_position)
                if not (is_sure or is_reordering):
                    continue
            yield Link(name, other, is_sure, is_in_order)
