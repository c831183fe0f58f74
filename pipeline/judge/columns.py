"""Verdicts that were made elsewhere, from a column of the input."""

from collections.abc import Mapping

import numpy as np

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.rates import risks
from summlens.pipeline.store.verdicts import Verdict


def import_verdicts(queries: Queries, column: str, words: Mapping[str, Mapping[int, str]], *, random: bool) -> int:
    """`words` are by system and row. Says how many verdicts it took."""
    taken = 0
    for system, own in words.items():
        exists = ~np.isnan(risks(queries, system))
        verdicts = {row: Verdict(word == "faithful", column) for row, word in own.items() if exists[row]}
        standing = queries.verdicts.of(system)
        keys = queries.verdicts.keys(system, [row for row in verdicts if standing.get(row) != verdicts[row]])
        queries.verdicts.table.add((key, system, verdicts[row], []) for row, key in keys.items())
        if random or len(verdicts) == exists.sum():
            queries.verdicts.draw(system, verdicts, "elsewhere")
        taken += len(verdicts)
    return taken
