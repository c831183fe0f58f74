"""From the strings of a call to examples."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.examples import joined
from summlens.pipeline.formats.reading.sources import Source
from summlens.pipeline.formats.reading.texts import MAX_SUMMARY, source_in, texts_in

Texts = str | Sequence[str] | None
Passages = str | Sequence[str | Mapping[str, Any]] | None

_SYSTEM = "summary"


def example_of(source: Passages, summary: Texts, reference: Texts = None, *, row: int = 0) -> Example:
    own, summaries = _source(source), {_SYSTEM: joined(_texts(summary, "summary"))}
    return Example(row, str(row), own.text, summaries, _texts(reference, "reference"), {}, parts=own.parts)


def examples_of(sources: Iterable[Any], summaries: Iterable[Any], references: Iterable[Any] | None) -> list[Example]:
    lists = {"sources": sources, "summaries": summaries} | ({} if references is None else {"references": references})
    rows = _side_by_side("score_many", " For one summary, call score.", lists)
    return [example_of(*texts, row=row) for row, texts in enumerate(rows)]


def pairs_of(summaries: Iterable[Any], references: Iterable[Any]) -> list[tuple[str | None, list[str]]]:
    """Each summary with its references."""
    rows = _side_by_side("rouge", "", {"summaries": summaries, "references": references})
    return [(joined(_texts(summary, "summary")), _texts(own, "reference")) for summary, own in rows]


def _side_by_side(function: str, way_out: str, given: Mapping[str, object]) -> Iterable[tuple[Any, ...]]:
    lists = {}
    for name, texts in given.items():
        if isinstance(texts, str):
            raise SummLensError(f"{function} takes a list of {name}, not one string.{way_out}")
        if not isinstance(texts, Iterable) or isinstance(texts, Mapping | set | frozenset):
            raise SummLensError(f"{function} takes a list of {name}, not {type(texts).__name__}.")
        lists[name] = list(texts)
    if len(set(map(len, lists.values()))) > 1:
        raise SummLensError(f"The lists differ in length: {', '.join(f'{len(v)} {k}' for k, v in lists.items())}.")
    return zip(*lists.values(), strict=True)


def _source(given: object) -> Source:
    if (source := source_in(_plain(given), "The call", "a source")) is None:
        raise SummLensError(
            "A source must be a string, or a list of passages (strings, or dicts with a `text`) or of a chat's turns."
        )
    return source


def _texts(given: object, role: str) -> list[str]:
    given = _plain(given)
    if (texts := texts_in(given, MAX_SUMMARY, "The call", f"a {role}")) is None:
        parts = given if isinstance(given, list) else [given]
        strange = next(type(part).__name__ for part in parts if not isinstance(part, str | None))
        raise SummLensError(f"A {role} must be a string or a list of strings, not {strange}.")
    return texts


def _plain(given: Any) -> Any:
    """As a file's cell would hold it: tuples and arrays are lists, and pandas's NaN is None."""
    if isinstance(given, str | bytes | Mapping | None):
        return given
    if isinstance(given, Iterable):
        return list(given)
    import pandas as pd

    return None if pd.isna(given) else given
