"""From the strings of a call to examples."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.basics.example import Example
from summlens.pipeline.formats.reading.examples import MAX_SOURCE, MAX_SUMMARY, joined
from summlens.pipeline.formats.reading.texts import texts_in

Texts = str | Sequence[str] | None

_SYSTEM = "summary"


def example_of(source: Texts, summary: Texts, reference: Texts = None, *, row: int = 0) -> Example:
    document = joined(_texts(source, "source", MAX_SOURCE))
    summaries = {_SYSTEM: joined(_texts(summary, "summary", MAX_SUMMARY))}
    return Example(row, str(row), document, summaries, _texts(reference, "reference", MAX_SUMMARY), {})


def examples_of(**given: Iterable[Texts] | None) -> list[Example]:
    """Takes the sources, the summaries and the references, in that order."""
    lists = {}
    for name, texts in given.items():
        if isinstance(texts, str):
            raise SummLensError(f"score_many takes a list of {name}, not one string. For one summary, call score.")
        if texts is not None or name != "references":
            if not isinstance(texts, Iterable) or isinstance(texts, Mapping | set | frozenset):
                raise SummLensError(f"score_many takes a list of {name}, not {type(texts).__name__}.")
            lists[name] = list(texts)
    if len(set(map(len, lists.values()))) > 1:
        raise SummLensError(f"The lists differ in length: {', '.join(f'{len(v)} {k}' for k, v in lists.items())}.")
    return [example_of(*texts, row=row) for row, texts in enumerate(zip(*lists.values(), strict=True))]


def _texts(given: object, role: str, limit: int) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        given = list(given)
    elif pd.isna(given):  # type: ignore[call-overload]
        given = None
    if (texts := texts_in(given, limit, "The call", f"a {role}")) is None:
        parts = given if isinstance(given, list) else [given]
        strange = next(type(part).__name__ for part in parts if not isinstance(part, str | None))
        raise SummLensError(f"A {role} must be a string or a list of strings, not {strange}.")
    return texts
