import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from stream_app.forecast.breach import breach_probabilities
from tests.forecast.support import noise, run


@pytest.mark.parametrize(
    ("threshold", "chance"), [(10, 0.9), (20, 0.5), (40, 0.1), (70, 0.02), (500, 0), (-500, 1)]
)
def test_the_probability_agrees_with_the_quantiles(threshold, chance):
    at_step, _ = breach_probabilities(np.array([[[10.0, 20, 40, 70] * 2]]), np.array([float(threshold)]))
    assert at_step.item() == pytest.approx(chance, abs=1e-6)


@pytest.mark.parametrize(("threshold", "chance"), [(80.0, 1), (80.1, 0)])
def test_a_certain_value_breaches_when_it_is_at_the_threshold(threshold, chance):
    at_step, within = breach_probabilities(np.full((1, 1, 8), 80.0), np.array([threshold]))
    assert (at_step.item(), within.item()) == pytest.approx((chance, chance), abs=1e-6)


def test_probabilities_match_how_often_noise_breaches():
    values = noise(1000)
    forecasts, breached = run(values, threshold=45)[200:], values[200:] >= 45
    within_horizon = np.mean([forecast.p_breach_within[-1] for forecast in forecasts])

    assert np.mean([forecast.p_breach for forecast in forecasts]) == pytest.approx(breached.mean(), abs=0.015)
    assert within_horizon == pytest.approx(sliding_window_view(breached, 12).any(axis=1).mean(), abs=0.12)
