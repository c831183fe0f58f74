"""What a source or a summary must be, whether it comes from a file or from a call."""

from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.formats.reading.cells import AbridgedError, parts_of
from summlens.pipeline.formats.reading.records import clean


def texts_in(value: Any, limit: int, place: str, column: str | None) -> list[str] | None:
    """Empty where the text is missing, and None where the value is no text. `place` and `column` are for errors."""
    try:
        parts = parts_of(value)
    except AbridgedError:
        raise SummLensError(
            f"{place} has a list in {column} whose middle was cut to ... when it was saved.\n"
            "Save the table as Parquet or JSONL."
        ) from None
    if not all(isinstance(part, str) for part in parts):
        return None
    if (size := sum(map(len, parts))) > limit:
        raise SummLensError(f"{place} has {size:,} characters in {column}, and the limit is {limit:,}.")
    return [clean(part) for part in parts]
