"""The slices of a selection in which more summaries are flagged than chance explains."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from summlens.pipeline.analysis.contrasts import Clustered, Contrast, Indices
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.store.described import OWN

FALSE_ALARMS = 0.01  # the chance that any slice is listed when none differs
LEAST_SOURCES = 10  # in a slice, and in the rest
LEAST_RATIO = 1.1  # among a million rows, a difference too small to matter is no chance either
LENGTHS = ("source_words", "summary_words")
_BANDS = 5
_MOST_VALUES = 100  # of one facet


@dataclass(frozen=True)
class Slice:
    kind: Literal["facets", "ranges", "flags", "topic"]  # the field of `Selection` that filters to it
    column: str | None
    value: Any  # what that field holds, under `column` if there is one


@dataclass(frozen=True)
class Trouble:
    summaries: int  # that have the score by which they are flagged
    share: float  # that is flagged
    tested: int
    topics: list[tuple[Slice, Contrast]]  # all that were tested
    found: list[tuple[Slice, Contrast]]  # the surest excess first


def find_trouble(queries: Queries, selection: Selection) -> Trouble:
    """Flagged is below the line of support. Without a checker, it is with a name or number that the source lacks."""
    index, sql = queries.index, Sql(queries.index)
    index.refresh()
    if queries.has_quadrants():
        _, (support, line) = selection.quadrant_lines.items()
        selection = selection.without("quadrants", "transition").without_filter_on(support)  # they fix the outcome
        flagged = f"{index.number(support)} < {sql.value(line)}"
    else:
        selection = selection.without_filter_on("novel_names").without_filter_on("novel_numbers")
        flagged = "coalesce(novel_names, 0) + novel_numbers > 0"
    facets = [name for name in index.categories if name.startswith(OWN)]
    columns = ["row", f"{flagged} AS flagged", "flags", *LENGTHS]
    columns += [f"{index.category(name)} AS category{i}" for i, name in enumerate(facets)]
    table = index.ask(
        f"SELECT {', '.join(columns)} FROM scores WHERE ({flagged}) IS NOT NULL AND {sql.where(selection)}", sql
    )
    if not len(table):
        return Trouble(0, 0, 0, [], [])

    shards = index.shards  # by now it has every row of the table
    topics = index.topics.find(shards)
    sources = index.topics.read(topics, shards)
    rows, outcomes = table["row"].to_numpy(), table["flagged"].to_numpy()
    # The summaries of one source fail together, also where the source is repeated in several examples.
    clusters = pa.array(sources.identity).dictionary_encode().indices.to_numpy().astype(np.intp)
    clustered = Clustered(outcomes, clusters[rows])

    def slices() -> Iterator[tuple[Slice, Indices]]:
        for i, name in enumerate(facets):
            for value, members in _by_value(table[f"category{i}"].combine_chunks()):
                yield Slice("facets", name, (value,)), members
        for name in LENGTHS:
            yield from _bands(name, table[name].to_numpy())
        # No filter can ask for two flags or two topics at once.
        if not selection.flags:
            flags = table["flags"].combine_chunks()
            owners = pc.list_parent_indices(flags).to_numpy()
            for flag, members in _by_value(flags.flatten()):
                yield Slice("flags", None, (flag,)), owners[members]
        if not selection.topic:
            for words, holds in zip(topics, sources.members, strict=True):
                yield Slice("topic", None, words), np.flatnonzero(holds[rows])

    tested = [(own, found) for own, members in slices() if (found := clustered.contrast(members, LEAST_SOURCES))]
    tested.sort(key=lambda pair: pair[1].rest - pair[1].low)
    standing_out = [
        (own, contrast)
        for own, contrast in tested
        if contrast.p_value * len(tested) < FALSE_ALARMS and contrast.share >= LEAST_RATIO * contrast.rest  # Bonferroni
    ]
    by_topic = [pair for pair in tested if pair[0].kind == "topic"]
    return Trouble(len(table), float(outcomes.mean()), len(tested), by_topic, standing_out)


def _by_value(values: Any) -> Iterator[tuple[str | None, Indices]]:
    encoded = values.dictionary_encode(null_encoding="encode")
    codes, names = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
    counts = np.bincount(codes).tolist()
    for code in sorted(range(len(names)), key=lambda i: (-counts[i], names[i] or ""))[:_MOST_VALUES]:
        yield names[code], np.flatnonzero(codes == code)


def _bands(name: str, lengths: NDArray[Any]) -> Iterator[tuple[Slice, Indices]]:
    """Of about equal numbers of summaries."""
    if not len(known := lengths[~np.isnan(lengths)]):
        return
    tops = np.unique(np.quantile(known, np.arange(1, _BANDS + 1) / _BANDS, method="lower")).astype(int).tolist()
    for below, top in pairwise([int(known.min()) - 1, *tops]):
        yield Slice("ranges", name, (below + 1, top)), np.flatnonzero((lengths > below) & (lengths <= top))
