"""Runs series through a forecaster."""

import numpy as np

from stream_app.forecast import Forecaster, Observation
from stream_app.settings.model import ModelSettings

MONDAY = 1_767_571_200  # 2026-01-05T00:00:00Z


def make_forecaster(window_s=300, horizon=12, timezone="UTC", bounds=(0, 100), **settings):
    return Forecaster(
        ModelSettings(**settings), window_s=window_s, horizon=horizon, timezone=timezone, bounds=bounds
    )


def run(
    values, forecaster=None, model=None, *, first=0, start=MONDAY, window_s=300, threshold=80, learn=True
):
    """The forecast after each value, where `first` is the number of the first value's window."""
    forecaster = forecaster or make_forecaster(window_s)
    model = model or forecaster.start()
    return [
        forecaster.step([model], [Observation(start + number * window_s, value, threshold, learn)])[0]
        for number, value in enumerate(values, first)
    ]


def noise(count, level=40, size=3, seed=0):
    return level + size * np.random.default_rng(seed).normal(size=count)


def median_error(values, forecasts, step=1, skip=0):
    """The mean absolute error of p50, `step` windows ahead."""
    predicted = np.array([forecast.p50[step - 1] for forecast in forecasts])
    return np.abs(predicted[skip:-step] - np.asarray(values)[skip + step :]).mean()
