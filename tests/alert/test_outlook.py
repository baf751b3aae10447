import numpy as np
import pytest

from stream_app.alert.outlook import outlook
from stream_app.forecast import Forecast
from tests.engine.bench import CALM, Bench, events, together


def warnings(values, threshold=80):
    """The windows of the forecast alerts, under a model that never expects a breach."""
    bench = Bench(alerts={"threshold": threshold})
    return [
        (window, alert)
        for window, value in enumerate(values.tolist())
        for alert in bench.values([value])
        if alert.kind == "forecast" and alert.state != "resolved"
    ]


def noisy(seed, *stretches):
    values = np.concatenate([np.full(50, 30.0), *stretches])
    return values + np.random.default_rng(seed).normal(0, 1.5, len(values))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e200, 0), (3, -5000)])
def test_a_steady_climb_is_warned_of_in_time_on_any_scale(scale, shift):
    values = noisy(1, np.linspace(30, 95, 40))
    ((window, alert),) = warnings(values * scale + shift, 80 * scale + shift)
    lead = np.argmax(values >= 80) - window
    assert 3 <= lead <= 12
    assert alert.seconds_to_breach / 300 == pytest.approx(lead, abs=3)
    assert "and climbing" in alert.summary


@pytest.mark.parametrize(
    "shape",
    [[70] * 40, [50] + [70] * 40, [75, 78, 30, 30] * 10, [*np.linspace(30, 55, 40), *[55] * 20]],
    ids=["step", "step through a part window", "bursts", "climb that stays far below"],
)
def test_other_shapes_are_not(shape):
    assert not any(warnings(noisy(seed, shape)) for seed in range(5))


def test_many_small_chances_weigh_less_than_one_likely_window():
    def probability(p_breach):
        forecast = Forecast([0, 0], [0, 0], [0, 0], p_breach, [p_breach[0], 0.7], False, None, "ok")
        return outlook(forecast, [30], 80, bounded=True).probability

    assert probability([0.4, 0.4]) < 0.6 < probability([0.0, 0.7])


def test_steady_growth_in_events_is_a_climb_although_the_value_flattens():
    bench = Bench()
    bench.close(together(CALM, events(1, "high")), times=20)
    for window in range(45):
        bench.close(together(CALM, events(int(1.09**window), "high")))
    warning, breach = (a for a in bench.alerts if a.kind != "surge")
    assert (warning.kind, breach.kind) == ("forecast", "threshold")
    assert 3 <= sum(warning.time < r.window_end <= breach.time for r in bench.forecasts) <= 12


def test_no_climb_reaches_a_threshold_beyond_the_scale():
    forecast = Forecast(*[[0.0] * 12] * 5, False, None, "ok")
    climb = [-100 * np.expm1(-risk) for risk in np.linspace(0.2, 6, 24)]
    assert outlook(forecast, climb, 100, bounded=True).probability > 0.6
    assert outlook(forecast, climb, 101, bounded=True).probability == 0
