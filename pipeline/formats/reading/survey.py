"""What can be learnt of an input while it is checked."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from summlens.pipeline.basics.example import Example, Metadata
from summlens.pipeline.formats.reading.cells import is_nothing

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE](?:-[0-9]+|\+?[0-9]{1,2}))?")
_ENOUGH_PAIRS = 8
_CHANCE = 0.7  # the share of summaries that are closer to their own source than to the next; 0.5 if shuffled


class ColumnSurvey:
    """Finds out whether a column can be an axis (it holds numbers) or a facet (it holds few, short values)."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._values: set[str] = set()
        self._numeric = self._few = True
        self._has_value = False

    def add(self, value: str | None) -> None:
        if value:
            if not is_nothing(value):  # NA is a gap on an axis, but in a facet it may be Namibia
                self._has_value = True
                self._numeric = self._numeric and bool(_NUMBER.fullmatch(value))
            if self._few:
                self._values.add(value)
                self._few = len(value) <= 80 and len(self._values) <= (20 if self._numeric else 1000)

    def result(self) -> Metadata:
        return Metadata(self._name, self._has_value and self._numeric, bool(self._values) and self._few)


class Survey:
    """Of all the user's own columns. One is per summary if a summary has a value that is not its whole example's."""

    def __init__(self) -> None:
        self._columns: dict[str, ColumnSurvey] = {}
        self._per_summary: set[str] = set()

    def add(self, example: Example) -> None:
        for values in (example.metadata, *example.summary_metadata.values()):
            for name, value in values.items():
                if name not in self._columns:
                    self._columns[name] = ColumnSurvey(name)
                self._columns[name].add(value)
                if value is not None and value != example.metadata.get(name):
                    self._per_summary.add(name)

    def result(self) -> list[Metadata]:
        return [replace(own.result(), per_summary=name in self._per_summary) for name, own in self._columns.items()]


def out_of_order(examples: Sequence[Example], systems: Sequence[str]) -> list[str]:
    """The systems whose summaries fit their own examples no better than their neighbours'."""
    anchors = [(e, grams(anchor)) for e in examples if (anchor := e.document or next(iter(e.references), None))]
    found = []
    for system in systems:
        leads = [
            len(summary & own) - len(summary & other)
            for (example, own), (_, other) in pairwise(anchors)
            if own != other and (summary := grams(example.summaries[system] or ""))
        ]
        if len(leads) >= _ENOUGH_PAIRS and sum((lead > 0) + (lead == 0) / 2 for lead in leads) < _CHANCE * len(leads):
            found.append(system)
    return found


def grams(text: str) -> set[str]:
    """Of characters, which serve for any language."""
    text = text[:5000].lower()
    return {text[i : i + 6] for i in range(len(text) - 5)}
