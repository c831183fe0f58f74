"""The columns that several files share, so that a loader takes them as parts of one dataset."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa

Batches = Iterable[list[str]]  # of JSON records
Types = dict[str, Any]  # Arrow's, by column; None where no one type can hold a column's values

EXACT = "JSONL is the exact form."
DECODER = json.JSONDecoder(strict=False)


class NewColumnsError(Exception):
    """The dataset has more columns, or wider types, than its first records showed. Its files must be begun again."""


@dataclass(frozen=True)
class Replayed:
    """Batches that are made anew each time they are wanted."""

    make: Callable[[], Batches]

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.make())


@dataclass
class Dataset:
    """All the records of some files.

    To have each parsed only once, give `unwritten`, and give the writers batches that can be replayed. The first batch
    is then taken to show the columns, and all the records are read for them only if one does not fit.
    """

    batches: Callable[[], Batches]
    schema: Any = None  # of a typed input
    unwritten: Batches | None = None  # the records that go to no file now, and must fit all the same
    added: Mapping[str, Any] = field(default_factory=dict)  # the types of the last columns, which few records may have
    _types: Types | None = None
    _is_surveyed: bool = False

    @property
    def types(self) -> Types:
        if self._types is None:
            self._is_surveyed = self.unwritten is None
            self._types = self._survey(self.batches() if self._is_surveyed else islice(filter(None, self.batches()), 1))
        return self._types

    @property
    def names(self) -> list[str]:
        return list(self.types)

    def unchecked(self) -> Batches:
        """The records that a writer must hold against the columns, beside those that it writes."""
        return () if self._is_surveyed else filter(None, self.unwritten or ())

    def require_names(self, rows: list[dict[str, Any]]) -> None:
        if not self.types.keys() >= set().union(*rows) and not self._is_surveyed:
            self._start_over()

    def require_types(self, rows: list[dict[str, Any]]) -> None:
        if not self._is_surveyed and _widened(self.types, rows) != self.types:
            self._start_over()

    def _start_over(self) -> None:
        self._types, self._is_surveyed = self._survey(self.batches()), True
        raise NewColumnsError

    def _survey(self, batches: Batches) -> Types:
        types = dict(self.added)
        for batch in batches:
            types = _widened(types, list(map(DECODER.decode, batch)))
        return {name: types[name] for name in sorted(types, key=self.added.__contains__)}


def _widened(types: Types, rows: list[dict[str, Any]]) -> Types:
    names = dict.fromkeys(name for row in rows for name in row)
    return types | {name: _type_of(types.get(name, pa.null()), [row.get(name) for row in rows]) for name in names}


def _type_of(known: Any, values: list[Any]) -> Any:
    """One that holds both the values and those of the known type."""
    if known is None:
        return None
    if known in (pa.null(), pa.string()) and {type(value) for value in values} - {type(None)} == {str}:
        return pa.string()
    try:
        # Arrow would take true for the number 1. As text among numbers, it is refused.
        pa.array([_with_booleans_as_text(value) for value in values])
        both = [pa.schema({"column": kind}) for kind in (known, pa.array(values).type)]
        return pa.unify_schemas(both, promote_options="permissive").field(0).type
    except pa.ArrowException, OverflowError, UnicodeEncodeError:
        return None


def _with_booleans_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_booleans_as_text(own) for name, own in value.items()}
    if isinstance(value, list):
        return [_with_booleans_as_text(own) for own in value]
    return str(value) if isinstance(value, bool) else value
