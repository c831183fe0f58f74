"""Verdicts that were made elsewhere, from a column of the input."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.rates import risks
from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.store.verdicts import Verdict

_YES_OR_NO = dict.fromkeys(["1", "1.0", "true", "yes"], True) | dict.fromkeys(["0", "0.0", "false", "no"], False)
_GOOD = ("faithful", "supported", "consistent")
_BAD = ("unfaithful", "unsupported", "inconsistent", "hallucinated", "hallucination", "contradicted", "absent")
_WORDS = dict.fromkeys(_GOOD, True) | dict.fromkeys(_BAD, False)


def import_verdicts(queries: Queries, column: str, cells: Mapping[str, Sequence[str | None]], *, random: bool) -> int:
    """`cells` are by system and row. Says how many verdicts it took, and takes none if one cannot be read."""
    found = {system: _read(queries, column, system, own) for system, own in cells.items()}
    for system, answers in found.items():
        exists = ~np.isnan(risks(queries, system))
        verdicts = {row: Verdict(faithful, column) for row, faithful in answers.items() if exists[row]}
        standing = queries.verdicts.of(system)
        keys = queries.verdicts.keys(system, [row for row in verdicts if standing.get(row) != verdicts[row]])
        queries.verdicts.table.add((key, system, verdicts[row], []) for row, key in keys.items())
        if random or len(verdicts) == exists.sum():
            queries.verdicts.draw(system, verdicts, "elsewhere", int(exists.sum()))
        found[system] = {row: answers[row] for row in verdicts}
    return sum(map(len, found.values()))


def _read(queries: Queries, column: str, system: str, cells: Sequence[str | None]) -> dict[int, bool]:
    # 1 means faithful, unless the column's name says that it marks the unfaithful.
    named = set(re.findall("[a-z]+", column.lower()))
    is_bad = any(word.removesuffix("s") in _BAD for word in named)
    is_denied = bool(named & {"not", "no", "non", "free"})
    meanings = _WORDS | {word: yes != (is_bad != is_denied) for word, yes in _YES_OR_NO.items()}
    words = {row: word for row, cell in enumerate(cells) if (word := (cell or "").strip().lower())}
    for row, word in words.items():
        if word not in meanings:
            raise SummLensError(
                f"Example {queries.by_row(system, ['id'])['id'][row]} has {word[:40]!r} in {column}, which is no "
                "verdict, so none was taken.\nUse faithful or unfaithful, 1 or 0, true or false, yes or no."
            )
    return {row: meanings[word] for row, word in words.items()}
