import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from summlens.pipeline.analysis.powered import change, powered, share, wilson


def population(chance, size, rate, noise=0.25):
    answers = (chance.random_sample(size) < rate).astype(float)
    return answers, np.clip(0.25 + 0.5 * answers + chance.normal(0, noise, size), 0, 1)


def drawn(seed, n, size, rate, noise):
    answers, predicted = population(np.random.RandomState(seed), size, rate, noise)
    return answers[:n], predicted[:n], predicted[n:]


@pytest.mark.parametrize(
    ("case", "published"),
    [
        ((0, 100, 2000, 0.25, 0.25), (0.19398018, 0.31684895)),
        ((1, 100, 150, 0.5, 0.1), (0.40497711, 0.57546813)),
        ((2, 300, 5000, 0.1, 0.05), (0.08309960, 0.11982142)),
        ((3, 200, 1000, 0.3, 5), (0.25275671, 0.38183293)),
    ],
)
def test_the_estimate_and_its_variance_are_those_of_ppi_python(case, published):
    """The intervals are from `ppi_mean_ci(..., alpha=0.05)` of ppi-python 0.2.3."""
    found = powered(*drawn(*case))
    margin = 1.959964 * found.variance**0.5
    assert (found.mean - margin, found.mean + margin) == pytest.approx(published, abs=1e-7)
    assert share(*drawn(*case))[1:] == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize(("n", "rate", "most"), [(100, 0.25, 0.97), (30, 0.25, 1), (30, 0.02, 1), (100, 0.01, 1)])
def test_the_interval_covers_the_truth(n, rate, most):
    found = [share(*drawn(seed, n, 400, rate, 0.25)) for seed in range(1000)]
    assert 0.93 <= np.mean([own.low <= rate <= own.high for own in found]) <= most


@given(st.integers(0, 999), st.integers(2, 60), st.integers(0, 60), st.floats(0, 1), st.floats(0, 2))
def test_an_interval_holds_its_estimate_has_a_width_and_mirrors(seed, n, more, rate, noise):
    first, second = (drawn(seed + side, n, n + more, rate, noise) for side in (0, 1))
    found = share(*first)
    assert 0 <= found.low <= found.mean + 1e-12 and found.mean <= found.high + 1e-12 and found.low < found.high <= 1
    assert found.high - found.low <= np.ptp(wilson(found.mean, n)) + 1e-9
    gain, loss = (change(*map(np.subtract, *pair, strict=True)) for pair in ((first, second), (second, first)))
    assert -1 <= gain.low <= gain.mean <= gain.high <= 1
    assert gain == pytest.approx((-loss.mean, -loss.high, -loss.low))
