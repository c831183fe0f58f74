"""A record is one row of the input, as one line of JSON."""

import base64
import json
import re
from array import array
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any, NamedTuple
from weakref import finalize

from summlens.pipeline.errors import SummLensError

_SURROGATE = re.compile("[\ud800-\udfff]")
# A CSV cell that starts so is guarded with an apostrophe. A negative number runs nothing.
FORMULA = re.compile(r"(?!-[0-9.]+(?:[eE][+-]?[0-9]+)?\Z)\s*[=+\-@]|[\t\r]")

# Numbers stay as they were typed, so that the id 1e5 does not become 100000.0. NaN is how pandas writes "missing".
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


class Number(str):
    """As it was typed."""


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
        except (json.JSONDecodeError, RecursionError) as error:
            detail = (
                f"{error.msg.removesuffix(' at')}, column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else "nested too deeply"
            )
            problem = f"is not valid JSON ({detail})"
        else:
            if isinstance(values, dict):
                return {clean(name): value for name, value in values.items()}
            problem = "is not a JSON object"
        raise SummLensError(
            f'{self.place} {problem}.\nEach must be one example, such as {{"document": "...", "summary": "..."}}'
        )

    def only(self, names: Container[str | None]) -> "Record":
        pairs = [(name, value) for name, value in AS_TYPED.decode(self.text).items() if name in names]
        listed = (f"{to_json(name)}: {value if isinstance(value, Number) else to_json(value)}" for name, value in pairs)
        return Record(self.place, f"{{{', '.join(listed)}}}")

    def with_values(self, more: Mapping[str, Any]) -> "Record":
        """What was there stays, character for character."""
        head = self.text[:-1].rstrip()
        return Record(self.place, f"{head}{'' if head == '{' else ', '}{to_json(more)[1:]}") if more else self


@dataclass(frozen=True)
class Table:
    records: Iterable[Record]
    schema: Any = None  # Arrow's, where the source has types that JSON lacks


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain).encode("utf-8", "backslashreplace").decode()


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    return value.tolist() if hasattr(value, "tolist") else str(value)


def numbered(name: str, rows: Iterable[Any]) -> Iterator[Record]:
    return (Record(f"{name}, example {number}", to_json(row)) for number, row in enumerate(rows, 1))


def clean(text: str) -> str:
    """Scraped JSON can hold half a surrogate pair, which no file or tokenizer takes. The record keeps the original."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Spool:
    """Records in a nameless temporary file, so that a source is read only once, and memory stays flat."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._offsets = array("q", [0])
        finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def add(self, record: Record) -> None:
        """All adding comes before any reading."""
        size = self._file.write("\0".join(record).encode("utf-8", "surrogatepass"))
        self._offsets.append(self._offsets[-1] + size)

    def __getitem__(self, i: int) -> Record:
        self._file.seek(self._offsets[i])
        content = self._file.read(self._offsets[i + 1] - self._offsets[i])
        return Record(*content.decode("utf-8", "surrogatepass").split("\0", 1))
