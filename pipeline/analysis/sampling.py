"""What keeps a sample random.

All examples stand in one fixed random order, the same for every system, and a sample is a stretch from its start. That
is a random sample of the store as it is now, whatever else was checked and whatever was added since: a new example
falls in between, and is then a member that has no answer yet. Members without an answer are never just forgotten.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from summlens.pipeline.analysis.index import Index, arrays
from summlens.pipeline.analysis.selection import Sql
from summlens.pipeline.text.text import Bools

SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
MOST_UNTRIED = 1 / 3  # of a stretch: those that nobody was asked about, or that a person skipped
_NEARLY_ALL = 0.95


def random_order(index: Index) -> NDArray[np.intp]:
    """An example draws its lot from its id, or from its source where a row's number is all the id it has."""
    store = index.store
    has_id = np.zeros(store.manifest.examples, bool)
    for own in store.manifest.inputs:
        has_id[own.first_row : own.first_row + own.examples] = "id" in own.columns
    names = []
    for shard in index.shards:
        rows = np.array(store.manifest.rows_of(shard))
        for column, chosen in (("id", has_id[rows]), ("document", ~has_id[rows])):
            if chosen.any():
                examples = store.read("examples", shard, columns=["row", column]).filter(chosen)
                query = f"SELECT row, md5(coalesce({column}, '')) AS name FROM examples"
                names.append(index.ask(query, Sql(index), examples=examples))
    if not names:
        return np.zeros(0, np.intp)
    query = "SELECT row FROM names ORDER BY md5(name || row_number() OVER (PARTITION BY name ORDER BY row))"
    return arrays(index.ask(query, Sql(index), names=pa.concat_tables(names)))[0].astype(np.intp)


def unbroken(flags: Bools) -> int:
    """How many at the start are true."""
    return int(np.logical_and.accumulate(flags).sum())


def stretches(drawn: Bools, tried: Bools) -> NDArray[np.intp]:
    """The lengths that can count as a sample. Both masks are in the random order.

    A stretch ends on a summary that was drawn, so that picked ones never make a sample.
    """
    allowed = np.maximum(MOST_UNTRIED * np.arange(1, len(tried) + 1), 1)
    return np.flatnonzero(drawn & tried & (np.cumsum(~tried) <= allowed)) + 1


def sample_size(drawn: Bools, tried: Bools, answered: Bools) -> int:
    """The stretch that promises the narrowest interval. The answers themselves have no say in that."""
    lengths = stretches(drawn, tried)
    if tried.any() and tried.mean() >= _NEARLY_ALL:  # then it no longer matters how they were chosen
        lengths = np.append(lengths, len(tried))
    lengths = lengths[lengths >= unbroken(drawn & tried)]  # no stopping short of a summary that the judge failed on
    answers = np.cumsum(answered)[lengths - 1]
    widths = 2 / np.sqrt(np.maximum(answers, 1)) + 1 - answers / lengths
    return int(lengths[widths.argmin()]) if len(lengths) else 0
