"""A few plain sentences on the selection. Each count is that of the filter which its link sets."""

import math
from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from summlens.dashboard.view import SELECTION_FIELDS, View
from summlens.dashboard.widgets import button, put
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.counting import counted
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.basics.quadrants import LINE

FIELDS = SELECTION_FIELDS
OUTPUTS = ("in-short.children",)

Words = list[Any]


def render(view: View, queries: Queries) -> tuple[list[Component]]:
    if not queries.count(view.selection):
        return ([html.P("No summary passes these filters.")],)
    writer = _Writer(view.selection, queries)
    paragraphs = writer.size(), writer.copying(), writer.support(), writer.novel_facts(), writer.flags()
    return ([html.P(words) for words in paragraphs if words],)


def percent(share: float) -> str:
    """Never 0% of some, nor 100% of not all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _summaries(count: int) -> str:
    return f"{count:,} {'summary' if count == 1 else 'summaries'}"


def _listed(parts: Sequence[Any]) -> Words:
    words: Words = []
    for i, part in enumerate(parts):
        words += [part] if not i else [" and " if i == len(parts) - 1 else ", ", part]
    return words


class _Writer:
    def __init__(self, selection: Selection, queries: Queries) -> None:
        self._selection, self._queries = selection, queries
        self._means = queries.means(selection, ["summary_words", "source_words", "novel_2gram", "lexical"])

    def _link(self, text: str, target: Selection, tip: str | None = None) -> Component:
        now, then = self._selection.model_dump(), target.model_dump()
        changes = [put(field, value=value) for field, value in then.items() if value != now[field]]
        return button(text, *changes, put("section"), put("open"), kind="worded", tip=tip)

    def _below(self, column: str, line: float) -> tuple[Selection, int, float] | None:
        """With its count, and its share of those that have a value."""
        if not (known := self._queries.count(self._selection.within(column, None, None))):
            return None
        count = self._queries.count(target := self._selection.within(column, None, math.nextafter(line, -math.inf)))
        return target, count, count / known

    def size(self) -> Words:
        selection, queries = self._selection, self._queries
        examples = counted(int(queries.rows_passing(selection).sum()), "example")
        systems = counted(len(queries.tally(selection, "system")), "system")
        words = [
            "The selection has " if selection.filters_anything else "The dataset has ",
            self._link(_summaries(queries.count(selection)), selection),
            f" of {examples}, from {systems}.",
        ]
        if (summary := self._means["summary_words"]) is not None:
            source = self._means["source_words"]
            of_source = "" if source is None else f", and its source {source:,.0f}"
            words.append(f" On average a summary has {counted(round(summary), 'word')}{of_source}.")
        return words

    def copying(self) -> Words:
        if not (reworded := self._below("lexical", LINE)):
            return ["No summary here was compared with a source, so nothing can be said of copying or support."]
        target, count, share = reworded
        kind = "mostly abstractive" if share > 2 / 3 else "mostly extractive" if share < 1 / 3 else "partly abstractive"
        words: Words = ["The summaries are ", html.B(kind), ": "]
        words += [self._link(percent(share), target) if count else "none", " copy less than half of their wording."]
        if (novel := self._means["novel_2gram"]) is not None:
            words.append(f" On average, {percent(novel)} of a summary's bigrams are not in its source.")
        return words

    def support(self) -> Words:
        _, (column, line) = self._selection.quadrant_lines.items()
        if not (flagged := self._below(column, line)):
            unchecked = self._means["lexical"] is not None and not self._queries.store.manifest.has_quadrants
            return ["Support was not checked: that takes a preset with models."] if unchecked else []
        target, count, share = flagged
        found = self._link(f"{_summaries(count)} ({percent(share)})", target) if count else "no summary"
        return [
            "The checker ",
            html.B("flags"),
            " ",
            found,
            f" as unsupported, with {column} below {line:g}. That is a model's estimate, not a measured error rate.",
        ]

    def novel_facts(self) -> Words:
        links = []
        for column, what in (("novel_names", "a name"), ("novel_numbers", "a number")):
            if count := self._queries.count(target := self._selection.within(column, 1, None)):
                links.append(self._link(f"{_summaries(count)} {'has' if count == 1 else 'have'} {what}", target))
        return [*_listed(links), " that the source lacks."] if links else []

    def flags(self) -> Words:
        selection = self._selection
        links = [
            self._link(
                f"{flag.replace('_', ' ')} ({count:,})",
                selection.model_copy(update={"flags": (flag,)}),
                FLAGS.get(flag),
            )
            for flag, count in self._queries.most_frequent(selection, "flags", len(FLAGS)).items()
            if flag in selection.flags or not selection.flags
        ]
        if not links:
            return ["The checks of the data found no duplicate, empty or mismatched text."]
        return ["The data has ", html.B("problems"), " of its own: ", *_listed(links), "."]
