import subprocess
import sys
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from stream_app.errors import UserError
from stream_app.forecast import Observation
from tests.forecast.support import MONDAY, make_forecaster, median_error, noise, run


def test_importing_the_package_does_not_import_tensorflow():
    code = (
        "import sys, stream_app.forecast, stream_app.forecast.fitting; sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_forecasting_prints_nothing():
    code = "from tests.forecast.support import run; run([1.0, 2.0])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_a_zone_gets_exactly_the_same_forecasts_alone_and_among_others():
    forecaster = make_forecaster()
    values = noise(150) + 20 * (np.arange(150) % 7 == 0)
    model, others = forecaster.start(), [forecaster.start() for _ in range(140)]
    random, together = np.random.default_rng(0), []
    for window, value in enumerate(values):
        time = MONDAY + 300 * window
        models = others[: random.integers(20) if window % 10 else 140]
        seen = [Observation(time - 300 * (random.random() < 0.1), 100 * random.random(), 50) for _ in models]
        place = random.integers(len(models) + 1)
        models.insert(place, model)
        seen.insert(place, Observation(time, value, 80))
        together.append(forecaster.step(models, seen)[place])

    assert together == run(values, forecaster)


def test_later_values_change_no_earlier_forecast():
    forecaster, values = make_forecaster(), noise(100)
    calm, attacked = run(values, forecaster), run([*values[:60], *[95.0] * 40], forecaster)

    assert calm[:60] == attacked[:60]
    assert calm[60] != attacked[60]


def test_nothing_is_predicted_of_pure_noise():
    values = noise(1000)
    assert 0.97 < median_error(values, run(values), skip=50) / np.abs(values[51:] - 40).mean() < 1.06


@pytest.mark.parametrize("bounds", [(0, 100), None])
def test_bands_never_cross_or_leave_the_range_whatever_comes(bounds):
    extremes = [0.0, 100.0, 1e-30, 50.0, None] + ([] if bounds else [-1e300, 1e300, 1e12, -3.0])
    random = np.random.default_rng(0)
    values = [
        extremes[pick]
        for pick in np.repeat(random.integers(len(extremes), size=60), random.geometric(0.2, 60))
    ]
    low, high = bounds or (-1e18, 1e18)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        forecasts = run([None, None, *values], make_forecaster(bounds=bounds))
    for forecast in forecasts:
        assert all(
            low <= a <= b <= c <= high
            for a, b, c in zip(forecast.p10, forecast.p50, forecast.p90, strict=True)
        )
        assert all(0 <= a <= b <= 1 for a, b in zip(forecast.p_breach, forecast.p_breach_within, strict=True))
        assert forecast.p_breach_within == sorted(forecast.p_breach_within)


@pytest.mark.parametrize("value", [0.0, 37.5])
def test_a_constant_is_forecast_exactly(value):
    forecast = run([value] * 60)[-1]

    assert forecast.p10 + forecast.p50 + forecast.p90 == pytest.approx([value] * 36, abs=1e-3)
    assert (forecast.p_breach_within[-1], forecast.relative_error, forecast.state) == (0, None, "ok")


def test_a_mostly_empty_zone_is_forecast_to_stay_empty():
    values = 30.0 * (np.random.default_rng(0).random(400) < 0.05)
    forecasts = run(values)[100:]

    assert np.mean([forecast.p10[0] == forecast.p50[0] == 0 for forecast in forecasts]) > 0.9


def test_two_jobs_at_odd_periods_are_foreseen():
    windows = np.arange(900)
    values = noise(900, 20, 1) + 30 * (windows % 37 == 0) + 15 * (windows % 5 == 0)
    forecasts = run(values)

    assert median_error(values, forecasts, step=9, skip=600) < 1.8
    assert forecasts[888 - 9].p50[8] > 40
    assert forecasts[-1].relative_error < 0.3


def test_office_hours_are_foreseen_through_weekends_and_a_change_of_the_clocks():
    start = MONDAY + 7 * 7 * 86400  # the clocks change five weeks later
    times = [
        datetime.fromtimestamp(start + 3600 * hour, ZoneInfo("Europe/Berlin")) for hour in range(38 * 24)
    ]
    values = noise(len(times), 20, 1) + [40 * (8 <= time.hour < 17 and time.weekday() < 5) for time in times]

    def error_after_the_change(timezone):
        forecasts = run(values, make_forecaster(3600, timezone=timezone), start=start, window_s=3600)
        return median_error(values, forecasts, step=6, skip=34 * 24)

    assert error_after_the_change("Europe/Berlin") < min(2.5, error_after_the_change("UTC"))


def test_a_level_shift_is_followed_and_a_lone_burst_is_not():
    shifted = run([*noise(200), *noise(8, level=70)])[-1]
    after_burst = run([*noise(200), 95.0, *noise(2)])[-1]

    assert shifted.p50[0] == pytest.approx(70, abs=5)
    assert after_burst.p50[0] == pytest.approx(40, abs=4)


def test_a_slow_climb_is_extrapolated_to_the_threshold():
    values = noise(340, 30, 1.5) + np.maximum(np.arange(340) - 300, 0) * 1.15
    forecasts = run(values)

    assert max(forecast.p_breach_within[-1] for forecast in forecasts[50:300]) < 0.05
    assert max(values) < 80
    assert forecasts[-1].p_breach_within[-1] > 0.5


def test_missing_windows_are_not_taken_for_calm():
    forecasts = run([*noise(200, 60), *[None] * 100, 60.0])

    assert all(forecast.p50[0] == pytest.approx(60, abs=6) for forecast in forecasts[200:])
    assert forecasts[299].p90[0] - forecasts[299].p10[0] > 4


@pytest.mark.parametrize("kind", ["missing", "not to be learned", "frozen", "ordinary"])
def test_only_ordinary_values_change_the_weights(kind):
    forecaster = make_forecaster(learning_rate=0) if kind == "frozen" else make_forecaster()
    model = forecaster.start()
    run(noise(30), forecaster, model)
    before = model.learner[:1000].copy()

    run(
        [None if kind == "missing" else 90.0] * 5,
        forecaster,
        model,
        first=30,
        learn=kind != "not to be learned",
    )

    assert np.array_equal(before, model.learner[:1000]) == (kind != "ordinary")


def test_refinement_learns_a_rule_that_the_starting_weights_lack():
    values = [0.3]
    for _ in range(1500):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    refined, frozen = run(values), run(values, make_forecaster(learning_rate=0))

    assert median_error(values, refined, skip=1000) < 0.9 * median_error(values, frozen, skip=1000)


def test_the_scale_of_a_series_does_not_matter():
    forecaster, values = make_forecaster(bounds=None), noise(200)
    plain, scaled = run(values, forecaster)[-1], run(values * 1e6 - 5e7, forecaster)[-1]

    assert (np.array(scaled.p90) + 5e7) / 1e6 == pytest.approx(plain.p90, abs=0.5)


def test_a_new_zone_is_warming_up():
    assert [forecast.warming_up for forecast in run(noise(25))] == [True] * 23 + [False] * 2


def test_an_infinite_threshold_is_never_breached():
    assert run(noise(30), make_forecaster(bounds=None), threshold=np.inf)[-1].p_breach_within[-1] < 1e-3


def test_a_forecast_can_be_read_at_another_threshold():
    forecaster = make_forecaster()
    usual, lower = (run(noise(40), forecaster, threshold=threshold)[-1] for threshold in (80, 42))
    assert forecaster.at_threshold(usual, 42) == lower != usual


@pytest.mark.parametrize("wrong", [{"window_s": 0}, {"horizon": 0}, {"timezone": "Mars/Base"}])
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(UserError, match=r"above zero|not a time zone"):
        make_forecaster(**wrong)
