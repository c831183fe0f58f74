"""Is a share higher in a slice than in the rest, when the observations come in clusters?

The counts are divided by a design effect (Rao and Scott), and then given to exact methods, which hold for small slices
and rare outcomes where the normal approximation does not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Contrast:
    size: int
    share: float
    low: float  # of the share's 95% interval
    high: float
    rest: float  # the share outside the slice
    p_value: float  # one-sided


class Clustered:
    """Yes-or-no outcomes, each with the number of its cluster."""

    def __init__(self, outcomes: NDArray[np.bool_], clusters: Indices) -> None:
        self._outcomes, self._clusters = outcomes, clusters
        self._totals = np.stack([np.bincount(clusters), np.bincount(clusters, outcomes)])  # sizes, and yeses
        self._products = self._totals @ self._totals.T
        self._size, self._yeses = len(outcomes), int(outcomes.sum())
        self._correlation = self._within_clusters()

    def _within_clusters(self) -> float:
        """The intraclass correlation."""
        sizes, yeses = self._totals
        share = self._yeses / max(self._size, 1)
        variance = share * (1 - share)
        scale = variance * (sizes @ (sizes - 1))
        excess = ((yeses - sizes * share) ** 2).sum() - self._size * variance
        return float(np.clip(excess / scale, 0, 1)) if scale else 0

    def contrast(self, members: Indices, least_clusters: int) -> Contrast | None:
        """None if the slice or the rest is in too few clusters."""
        from scipy.stats import beta, hypergeom

        clusters, count = self._clusters[members], self._totals.shape[1]
        sizes = np.bincount(clusters, minlength=count)
        touched = np.flatnonzero(sizes > 0)
        yeses = np.bincount(clusters[self._outcomes[members]], minlength=count)
        own = np.vstack([sizes[touched], yeses[touched], self._totals.take(touched, axis=1)])
        in_rest = int(np.count_nonzero(self._totals[0]) - np.count_nonzero(own[0] == own[2]))
        if min(len(touched), in_rest) < least_clusters:
            return None

        # A cluster's part in each statistic is linear in its four counts, so their products give every variance.
        products = own @ own.T
        products[2:, 2:] = self._products
        size, yes = len(members), int(yeses.sum())
        other_size, other_yes = self._size - size, self._yeses - yes
        share, rest = yes / size, other_yes / other_size
        mean, other_mean = np.array([1, 0, 0, 0]) / size, np.array([-1, 0, 1, 0]) / other_size
        error = np.array([-share, 1, 0, 0]) / size
        other_error = np.array([rest, -1, -rest, 1]) / other_size
        variance, other_variance = share * (1 - share) / size, rest * (1 - rest) / other_size

        effect = self._design_effect(products, mean, 1 / size, error, variance)
        low = beta.ppf(0.025, yes / effect, (size - yes) / effect + 1) if yes else 0
        high = beta.ppf(0.975, yes / effect + 1, (size - yes) / effect) if yes < size else 1

        effect = self._design_effect(
            products, mean - other_mean, 1 / size + 1 / other_size, error - other_error, variance + other_variance
        )
        a, b, c, d = (round(cell / effect) for cell in (yes, size - yes, other_yes, other_size - other_yes))
        p_value = hypergeom.sf(a - 1, a + b + c + d, a + c, a + b)  # Fisher's exact test
        return Contrast(size, share, float(low), float(high), rest, float(p_value))

    def _design_effect(
        self,
        products: NDArray[np.float64],
        weights: NDArray[np.float64],
        squared_weights: float,
        error: NDArray[np.float64],
        variance: float,
    ) -> float:
        """The larger of two: from the correlation in all clusters, which is steady, and from the slice's own."""
        pooled = 1 + self._correlation * (weights @ products @ weights / squared_weights - 1)
        observed = error @ products @ error / variance if variance else 1
        return float(max(1, pooled, observed))
