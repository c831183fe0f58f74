"""What a source or a summary must be, whether it comes from a file or from a call."""

from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.cells import AbridgedError, parts_of, parts_or_cell
from summlens.pipeline.formats.reading.chats import answer_in, turns_in
from summlens.pipeline.formats.reading.fields import WrittenList, WrittenObject
from summlens.pipeline.formats.reading.records import clean
from summlens.pipeline.formats.reading.sources import Source, source_of

MAX_SOURCE, MAX_SUMMARY = 4_000_000, 200_000  # characters; a source's vectors must fit in memory
_OF_AN_API = frozenset({"role", "choices", "candidates", "status_code", "stop_reason", "finish_reason", "usage"})


def texts_in(value: Any, limit: int, place: str, column: str | None) -> list[str] | None:
    """Empty where the text is missing, and None where the value is no text. `place` and `column` are for errors."""
    parts = _parts(value, place, column)
    if not all(isinstance(part, str) for part in parts):
        return None
    check_size(sum(map(len, parts)), limit, place, column)
    return [clean(part) for part in parts]


def source_in(value: Any, place: str, column: str | None, *, limit: int | None = MAX_SOURCE) -> Source | None:
    """A text, passages or turns. None where the value is none of these. Without a limit, it refuses nothing."""
    if isinstance(value, WrittenObject):
        value = value.written
    source = source_of(parts_or_cell(value) if limit is None else _parts(value, place, column))
    if source is None and isinstance(value, WrittenList):
        source = Source(clean(value.written))
    if source and limit:
        check_size(len(source.text or ""), limit, place, column)
    return source


def summary_in(value: Any, place: str, column: str) -> tuple[list[str] | None, bool]:
    """As `texts_in`, also from a chat or an API's response, and whether the length limit cut it off."""
    if isinstance(value, WrittenObject) and not _is_of_an_api(value):  # a model that was to write JSON
        value = value.written
    if isinstance(value, dict | list) and (answer := answer_in(value)):
        return texts_in(answer.text, MAX_SUMMARY, place, column), answer.is_truncated
    if isinstance(value, WrittenObject | WrittenList):
        value = value.written
    return texts_in(value, MAX_SUMMARY, place, column), False


def _is_of_an_api(value: dict[str, Any]) -> bool:
    is_wrapped = isinstance(value.get("message"), dict) or value.get("type") in ("errored", "canceled", "expired")
    return is_wrapped or not value.keys().isdisjoint(_OF_AN_API) or bool(turns_in(value.get("output")))


def check_size(size: int, limit: int, place: str, column: str | None) -> None:
    if size > limit:
        raise SummLensError(f"{place} has {size:,} characters in {column}, and the limit is {limit:,}.")


def _parts(value: Any, place: str, column: str | None) -> list[Any]:
    try:
        return parts_of(value)
    except AbridgedError:
        raise SummLensError(
            f"{place} has a list in {column} whose middle was cut to ... when it was saved.\n"
            "Save the table as Parquet or JSONL."
        ) from None
