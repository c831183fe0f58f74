"""How well the built-in scores agree with a user's own ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from summlens.pipeline.analysis.index import arrays
from summlens.pipeline.analysis.intervals import GROUP, Estimate, standard_errors
from summlens.pipeline.analysis.queries import Queries
from summlens.pipeline.analysis.selection import Selection
from summlens.pipeline.basics.shapes import Numbers

_MOST = 100_000  # summaries; more would only move the third decimal
_FEWEST = 3
_NEARLY_ONE = 0.999  # Fisher's z of a perfect correlation is infinite


@dataclass(frozen=True)
class Correlation:
    """Spearman's correlation."""

    summaries: Estimate
    systems: float | None  # between their means


def agreement(queries: Queries, selection: Selection, rating: str, metrics: Sequence[str]) -> dict[str, Correlation]:
    """For each metric that varies where there is a rating, the closest first."""
    index = queries.index
    numbers = ", ".join(f"{index.number(name)}::DOUBLE" for name in (rating, *metrics))
    systems, groups, rated, *columns = arrays(
        queries.answer(
            lambda q: (
                f"SELECT dense_rank() OVER (ORDER BY system), {GROUP}, {numbers} FROM scores "
                f"WHERE {index.number(rating)} IS NOT NULL AND {q.where(selection)} ORDER BY lot, key LIMIT {_MOST}"
            ),
            large=True,
        )
    )
    found = {}
    for name, scores in zip(metrics, columns, strict=True):
        both = ~np.isnan(scores)
        x, y = rated[both], scores[both]
        if overall := _spearman(x, y, groups[both]):
            of_means = _spearman(_means(x, systems[both]), _means(y, systems[both]))
            found[name] = Correlation(overall, of_means.mean if of_means else None)
    return dict(sorted(found.items(), key=lambda item: -abs(item[1].summaries.mean)))


def _means(values: Numbers, groups: Numbers) -> Numbers:
    places = np.unique(groups, return_inverse=True)[1]
    return np.bincount(places, values) / np.bincount(places)


def _ranks(values: Numbers) -> Numbers:
    """Centred on 0. Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Numbers = (counts.cumsum() - counts / 2 - len(values) / 2)[places]
    return ranks


def _spearman(x: Numbers, y: Numbers, groups: Numbers | None = None) -> Estimate | None:
    """The interval is a jackknife's, of Fisher's z over `groups` of examples:
    summaries of one source are not independent."""
    if len(x) < _FEWEST or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    x, y = _ranks(x), _ranks(y)
    places = np.zeros(len(x), int) if groups is None else np.unique(groups, return_inverse=True)[1]
    moments = np.stack([np.bincount(places, term) for term in (np.ones(len(x)), x, y, x * x, y * y, x * y)], axis=1)
    mean = float(_correlation(moments.sum(axis=0)))
    if (size := len(moments)) <= _FEWEST:
        return Estimate(mean, None, None, len(x))
    without_each = np.arctanh(np.nan_to_num(_correlation((moments.sum(axis=0) - moments).T)) * _NEARLY_ONE)
    error = max(np.sqrt((size - 1) * without_each.var()), 1 / np.sqrt(len(x) - 3))  # a perfect order may be luck
    low, high = np.tanh(np.arctanh(mean * _NEARLY_ONE) + np.array([-1, 1]) * standard_errors(size) * error).tolist()
    return Estimate(mean, min(low, mean), max(high, mean), len(x))


def _correlation(moments: Numbers) -> Numbers:
    n, x, y, xx, yy, xy = moments
    with np.errstate(invalid="ignore", divide="ignore"):  # what is left may hold one value only
        found: Numbers = np.clip((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)), -1, 1)
    return found
