import math

import numpy as np
import pytest

from stream_app.forecast.features import CONTEXT_CANDIDATES
from stream_app.forecast.weights import OWN, SHARED, read_weights, size_of, write_weights
from tests.forecast.support import make_forecaster, median_error, noise, run


def coverage(values, forecasts, step):
    return np.mean(
        [f.p10[step - 1] <= v <= f.p90[step - 1] for f, v in zip(forecasts, values[step:], strict=False)]
    )


def too_wide_weights(folder):
    """The starting weights, with larger corrections at both edges of the band."""
    weights = read_weights()
    shared = weights.shared.copy()
    shared[math.prod(SHARED["adjust"]) :][[3, 5]] += 1.3
    write_weights(weights._replace(shared=shared), folder / "wide")
    return folder / "wide"


def test_bands_cover_four_values_in_five():
    values = 40 + np.random.default_rng(0).standard_t(3, 1500)
    forecasts = run(values)

    assert [coverage(values, forecasts, step) for step in (1, 12)] == pytest.approx([0.8, 0.8], abs=0.03)


def test_calibration_narrows_bands_that_start_too_wide(tmp_path):
    values = noise(1500)
    weights = too_wide_weights(tmp_path)
    forecasts = run(values, make_forecaster(weights=weights, learning_rate=0))

    early, late = (
        np.mean([f.p90[0] - f.p10[0] for f in part]) for part in (forecasts[50:150], forecasts[-300:])
    )
    assert late < 0.9 * early
    assert coverage(values[-600:], forecasts[-600:], 1) == pytest.approx(0.8, abs=0.06)


def test_a_diverged_network_is_reset_and_says_so():
    forecaster = make_forecaster()
    model = forecaster.start()
    run(noise(100), forecaster, model)
    model.learner[:] = np.nan

    forecasts = run(noise(20, seed=1), forecaster, model, first=100)

    assert [forecasts[0].state, forecasts[-1].state] == ["reset", "ok"]
    assert all(forecast.p50[0] == pytest.approx(40, abs=4) for forecast in forecasts)


def test_a_network_that_keeps_losing_is_replaced_until_it_has_recovered():
    forecaster, values = make_forecaster(learning_rate=0), noise(900)
    model = forecaster.start()
    run(values[:100], forecaster, model)
    gates = model.learner[size_of(OWN) - OWN["gates_bias"][0] : size_of(OWN)].reshape(3, -1)
    gates[:] = -50
    gates[:, CONTEXT_CANDIDATES - 1] = 50  # every quantile becomes the greatest recent value

    forecasts = run(values[100:], forecaster, model, first=100)

    assert [forecasts[at].state for at in (0, 80, -1)] == ["ok", "fallback", "ok"]
    assert median_error(values[100:], forecasts, skip=80) < 3
