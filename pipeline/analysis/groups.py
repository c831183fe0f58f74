"""A selection, split by one column."""

from summlens.pipeline.analysis.index import OWN, arrays
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection, Sql
from summlens.pipeline.basics.errors import SummLensError

_BANDS = 5


def groupable(queries: Queries) -> list[str]:
    """The facets, the input's numeric columns, and the length of the source."""
    index = queries.index
    own = [name for name in index.numbers if name.startswith(OWN)]
    lengths = [name for name in queries.computed() if name == "source_words"]
    return list(dict.fromkeys([*(name for name in index.categories if name != "system"), *own, *lengths]))


def column_named(queries: Queries, name: str) -> str:
    """The input's column, if a metric has the same name."""
    known = [*groupable(queries), *queries.computed()]
    for column in (OWN + name, name):
        if column in known:
            return column
    choices = ", ".join([*(column.removeprefix(OWN) for column in groupable(queries)), "any metric"])
    raise SummLensError(f"A report cannot be grouped by {name!r}. Choose from: {choices}.")


def groups(queries: Queries, selection: Selection, name: str) -> dict[str, Selection]:
    """By title: a facet's values, the most frequent first, or five bands of a number that are about equally full."""
    if name in queries.index.categories:
        return {
            "(none)" if value is None else value: selection.model_copy(
                update={"facets": selection.facets | {name: (value,)}}
            )
            for value in queries.tally(selection, name)
        }
    column = queries.index.number(name)

    def query(q: Sql) -> str:
        values = f"SELECT {column}::DOUBLE AS x FROM scores WHERE {column} IS NOT NULL AND {q.where(selection)}"
        banded = f"SELECT x, floor(percent_rank() OVER (ORDER BY x) * {_BANDS}) AS band FROM ({values})"
        return f"SELECT min(x), max(x) FROM ({banded}) GROUP BY least(band, {_BANDS - 1}) ORDER BY 1"

    lows, highs = (ends.tolist() for ends in arrays(queries.answer(query)))
    written = _told_apart({*lows, *highs})
    return {
        written[low] if low == high else f"{written[low]} to {written[high]}": selection.within(name, low, high)
        for low, high in zip(lows, highs, strict=True)
    }


def _told_apart(values: set[float]) -> dict[float, str]:
    """With as few digits as keep them different, and no separator: they may be years."""
    for digits in range(3, 18):
        written = {value: f"{value:.0f}" if value.is_integer() else f"{value:.{digits}g}" for value in values}
        if len(set(written.values())) == len(values) and not any("e+" in text for text in written.values()):
            break
    return written
