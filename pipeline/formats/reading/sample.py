"""The columns of an input, and what the values in its first rows look like."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from statistics import fmean
from typing import Any

from summlens.pipeline.formats.reading.cells import is_nothing, parts_or_cell
from summlens.pipeline.formats.reading.chats import Turn, answer_in, last_answer, turns_in
from summlens.pipeline.formats.reading.columns import LABEL, LABEL_SAMPLE, like, normalised
from summlens.pipeline.formats.reading.fields import EACH, Fields, as_path, flattened, value_at
from summlens.pipeline.formats.reading.sources import source_of

_MOST_NESTED = 500  # fields in one column. An object with more is keyed by ids or words, and is kept whole.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S*[^\W\d_]\S*")  # some scripts have no spaces


class Profile:
    """The values of one column."""

    def __init__(self, cells: list[Any]) -> None:
        self.cells = cells
        self.values = [cell for cell in cells if not is_nothing(cell) and cell not in ("", [])]

    @cached_property
    def texts(self) -> list[str]:
        """One for each row, which is empty where the cell holds no text."""
        return list(map(_text, self.cells))

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))

    @cached_property
    def size(self) -> float:
        return _mean(map(len, self.filled))

    @cached_property
    def words(self) -> float:
        return _mean(len(_WORD.findall(text[:2000])) for text in self.filled)

    @property
    def is_prose(self) -> bool:
        return self.words >= 2

    @property
    def is_text(self) -> bool:
        """Or is empty so far."""
        return bool(self.filled) or not self.values

    @cached_property
    def is_label(self) -> bool:
        """Numbers or single words, such as `source: arxiv`."""
        return len(self.values) > 2 and all(LABEL.fullmatch(str(value)) for value in self.values)

    @property
    def is_varied(self) -> bool:
        return len(set(self.filled)) * 2 > len(self.filled) or len(self.filled) < 3

    @cached_property
    def chats(self) -> list[list[Turn]]:
        return list(filter(None, map(turns_in, self.values)))

    @property
    def ends_in_answers(self) -> bool:
        """A chat whose request failed ends without one."""
        with_a_model = [turns for turns in self.chats if all(turn.role for turn in turns)]
        return any(map(last_answer, with_a_model)) and 2 * len(with_a_model) > len(self.chats)

    @cached_property
    def holds_answers(self) -> bool:
        """As objects: messages, or an API's responses."""
        return any(isinstance(value, dict | list) and answer_in(value) for value in self.values)


def _mean(numbers: Iterable[float]) -> float:
    return fmean(list(numbers) or [0])


def _text(cell: Any) -> str:
    if isinstance(cell, dict):
        answer = answer_in(cell)
        return (answer and answer.text) or ""
    if source := source_of(parts_or_cell(cell)):
        return source.text or ""
    answer = answer_in(cell)
    return (answer and answer.text) or ""


class Sample:
    """It sees the names in every record, and keeps the first ones."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.rows: list[Fields] = []
        self.top: dict[str, None] = {}  # the columns themselves
        self.objects: set[str] = set()
        self.lists: set[str] = set()
        self._roots: dict[str, str] = {}  # for each name, the column that it lies in
        self._counts: Counter[str] = Counter()
        self._profiles: dict[str, Profile] = {}

    def add(self, values: Fields) -> None:
        fields = flattened(values)
        if len(self.rows) < LABEL_SAMPLE:
            self.rows.append(fields)
            self._profiles.clear()
        root = ""
        for name, value in fields.items():
            if name in values:
                root = name
                self.top[name] = None
            if name not in self._roots:
                self._counts[root] += 1
                if self._counts[root] > _MOST_NESTED:
                    continue
                self._roots[name] = root
            if isinstance(value, dict):
                self.objects.add(name)
            elif isinstance(value, list):
                self.lists.add(name)

    @property
    def names(self) -> list[str]:
        return [name for name, root in self._roots.items() if name == root or not self.is_whole(root)]

    def is_whole(self, name: str) -> bool:
        return self._counts[name] > _MOST_NESTED

    @property
    def item_names(self) -> list[str]:
        """The paths into lists of objects, other than chats."""
        found: dict[str, None] = {}
        for name in self.names:
            if name in self.lists:
                items = (item for cell in self[name].values if isinstance(cell, list) for item in cell[:50])
                own = (flattened(item, f"{name}{EACH}.") for item in items if isinstance(item, dict))
                paths = {path: None for fields in own for path, value in fields.items() if not isinstance(value, dict)}
                if len(paths) <= _MOST_NESTED and not self[name].chats:
                    found |= paths
        return list(found)

    def keys_of(self, name: str) -> list[str]:
        return [name] if name in self.top else name.replace(EACH, "").split(".")

    def __getitem__(self, name: str) -> Profile:
        if name not in self._profiles:
            look_up = dict.get if name in self._roots else value_at
            self._profiles[name] = Profile([look_up(row, name) for row in self.rows])
        return self._profiles[name]

    def first_items(self, name: str) -> Profile:
        """Of a path into a list: one item for each row."""
        return Profile([cell[0] if cell and isinstance(cell, list) else None for cell in self[name].cells])

    def find(self, asked: str) -> list[str]:
        """What a user means by a name, a number or a path. One column, unless it is unclear."""
        names = self.names
        if asked in names:
            return [asked]
        if found := like(names, re.escape(normalised(asked))):
            return found
        if asked.isdecimal():
            numbered = like(names, f"column_{asked}")
            return numbered or (list(self.top)[int(asked) - 1 : int(asked)] if int(asked) else [])
        path = as_path(asked)
        return [path] if path in names or self[path].values else []
