import numpy as np
import pytest

from casekin.numerics import metrics

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("size", [1, 2, 50])
def test_constant_samples_have_no_spread_difference_or_correlation(size):
    constant, rising = np.full(size, 0.5), np.arange(size, dtype=float)
    assert metrics.interval(constant) == (0.5, 0.5)
    assert metrics.paired_p(constant, constant) == 1
    assert metrics.pearson(constant, rising) == 0
    assert metrics.pearson_interval(rising, constant) == (0, 0)


@pytest.mark.parametrize(
    ("differences", "p"),
    [
        ([1.0], 1),
        ([0.1, 0.2, -0.3], 1),  # their sum is zero, but not in floating point
        ([0.1, 0.2, 0.3, -0.3], 12 / 16),
        ([-1.0, -1.0, -1.0, 0.0], 2 / 8),
    ],
)
def test_the_paired_p_is_the_share_of_signs_that_give_as_large_a_sum(differences, p):
    found = metrics.paired_p(np.array(differences), np.zeros(len(differences)))
    assert found == pytest.approx(p, abs=0.015)


def test_a_correlations_interval_is_near_fishers_and_repeats():
    a, b = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 400).T
    assert metrics.pearson(a, b) == pytest.approx(np.corrcoef(a, b)[0, 1])
    fisher = np.tanh(np.arctanh(metrics.pearson(a, b)) + np.array([-1.96, 1.96]) / 397**0.5)
    assert metrics.pearson_interval(a, b) == pytest.approx(fisher, abs=0.01)
    assert metrics.pearson_interval(a, b) == metrics.pearson_interval(a, b)
