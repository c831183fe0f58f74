"""A record is one row of the input, as one line of JSON."""

import base64
import json
import re
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any, NamedTuple
from weakref import finalize

from summlens.pipeline.basics.errors import SummLensError

MAX_DEPTH = 100  # well within what Python's JSON can read and write, from wherever it is called
_SURROGATE = re.compile("[\ud800-\udfff]")
# A CSV cell that starts so is guarded with an apostrophe. A negative number runs nothing.
FORMULA = re.compile(r"(?!-[0-9.]+(?:[eE][+-]?[0-9]+)?\Z)\s*[=+\-@]|[\t\r]")

_WITHIN_FILE = re.compile(r"(?:, sheet .*)?, (?:line|row|example) \d+\Z")


class Number(str):
    """As it was typed, so that the id 1e5 does not become 100000.0."""


# NaN is how pandas writes "missing".
_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=lambda _: None, strict=False)
AS_TYPED = json.JSONDecoder(
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: None if name == "NaN" else Number(name),
    strict=False,
)


class Record(NamedTuple):
    place: str  # such as "dev.csv, row 12"
    text: str

    def values(self) -> dict[str, Any]:
        try:
            values = _DECODER.decode(self.text)
        except RecursionError:
            raise too_deep(self.place) from None
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        else:
            if isinstance(values, dict):
                return {clean(name): value for name, value in values.items()}
            problem = "is not a JSON object"
        raise SummLensError(
            f'{self.place} {problem}.\nEach must be one example, such as {{"document": "...", "summary": "..."}}'
        )

    def checked(self) -> dict[str, Any]:
        """The values, when a record is first met."""
        level: list[Any] = [values := self.values()]
        for _ in range(MAX_DEPTH):
            inner = (own.values() if isinstance(own, dict) else own for own in level)
            if not (level := [value for own in inner for value in own if isinstance(value, (list, dict))]):
                return values
        raise too_deep(self.place)

    def only(self, names: Container[str | None]) -> Record:
        values = AS_TYPED.decode(self.text)
        return Record(self.place, typed_json({name: value for name, value in values.items() if name in names}))

    def with_values(self, more: Mapping[str, Any]) -> Record:
        return self.with_fields(Record(self.place, to_json(more)))

    def with_fields(self, other: Record) -> Record:
        """What was there stays, character for character."""
        head = self.text[:-1].rstrip()
        return (
            self if other.text == "{}" else Record(self.place, f"{head}{'' if head == '{' else ', '}{other.text[1:]}")
        )


def file_of(place: str) -> str:
    return _WITHIN_FILE.sub("", place)


@dataclass(frozen=True)
class Table:
    records: Iterable[Record]
    schema: Any = None  # Arrow's, where the source has types that JSON lacks
    is_joined: bool = False  # each record is made of several files' rows


def to_json(value: Any) -> str:
    return _ENCODER.encode(value).encode("utf-8", "backslashreplace").decode()


def typed_json(value: Any) -> str:
    """As `to_json`, for what was decoded with its numbers as they were typed."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(name)}: {typed_json(own)}" for name, own in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(typed_json, value)) + "]"
    return str(value) if isinstance(value, Number) else to_json(value)


def too_deep(place: str) -> SummLensError:
    return SummLensError(f"{place} is nested too deeply. The limit is {MAX_DEPTH} lists or objects within each other.")


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_plain)


def numbered(name: str, rows: Iterable[Any], encode: Callable[[Any], str] = to_json) -> Iterator[Record]:
    for number, row in enumerate(rows, 1):
        place = f"{name}, example {number}"
        try:
            yield Record(place, encode(row))
        except RecursionError:
            raise too_deep(place) from None
        except (TypeError, ValueError) as error:
            raise SummLensError(f"{place} has a value that JSON cannot hold: {error}.") from error


def clean(text: str) -> str:
    """Scraped JSON can hold half a surrogate pair, which no file or tokenizer takes. The record keeps the original."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Spool:
    """Records in a nameless temporary file, so that a source is read only once, and memory stays flat."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._offsets = array("q", [0])
        self._was_read = False
        finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[Record]:
        return map(self.__getitem__, range(len(self)))

    def add(self, record: Record) -> None:
        if self._was_read:
            self._file.seek(self._offsets[-1])
            self._was_read = False
        size = self._file.write("\0".join(record).encode("utf-8", "surrogatepass"))
        self._offsets.append(self._offsets[-1] + size)

    def __getitem__(self, i: int) -> Record:
        self._was_read = True
        self._file.seek(self._offsets[i])
        content = self._file.read(self._offsets[i + 1] - self._offsets[i])
        return Record(*content.decode("utf-8", "surrogatepass").split("\0", 1))
