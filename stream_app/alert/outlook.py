"""How probably, and how soon, a zone will reach its threshold."""

from collections.abc import Sequence
from math import log1p, sqrt
from statistics import NormalDist, median
from typing import NamedTuple

from stream_app.fold.situation import SCALE
from stream_app.forecast import Forecast

# A climb is looked for over three equal stretches of each of these lengths.
_STRETCHES = (3, 5, 8)
_RISE_SIGMAS = 1.5
_DAMPING = 0.97
_SLOPE_DOUBT = 0.35
_NORMAL = NormalDist()


class Outlook(NamedTuple):
    probability: float
    """Of reaching the threshold within the horizon."""
    windows: int
    """By when half of that probability has built up."""
    climbing: bool
    """It comes from the recent trend, rather than from the model."""


def outlook(forecast: Forecast, values: Sequence[float | None], threshold: float, bounded: bool) -> Outlook:
    """The model's view, or the trend's if that is graver: a model seldom expects a climb to go on."""
    within = [0.0] if forecast.warming_up else forecast.p_breach_within
    trend = _trend_within(values, threshold, len(forecast.p50), bounded)
    climbing = trend[-1] > within[-1]
    if climbing:
        within = trend
    windows = next(step for step, chance in enumerate(within, 1) if chance >= within[-1] / 2)
    return Outlook(within[-1], windows, climbing)


def _trend_within(
    values: Sequence[float | None], threshold: float, horizon: int, bounded: bool
) -> list[float]:
    recent = [value for value in values[-3 * _STRETCHES[-1] :] if value is not None]
    # Most windows are nowhere near, and are spared the rest.
    if len(recent) < 3 * _STRETCHES[0] or threshold - recent[-1] > horizon / 4 * (recent[-1] - min(recent)):
        return [0.0]
    if bounded:
        recent, threshold = [_risk(value) for value in recent], _risk(threshold)
    climbs = (
        _extrapolate(recent[-3 * stretch :], stretch, threshold, horizon)
        for stretch in _STRETCHES
        if len(recent) >= 3 * stretch
    )
    return max(climbs, key=lambda within: within[-1])


def _risk(value: float) -> float:
    """Undoes the value's flattening near 100, so that steady growth is a straight line."""
    return -log1p(-min(value / SCALE[1], 0.999))


def _extrapolate(values: list[float], stretch: int, threshold: float, horizon: int) -> list[float]:
    """The probability of a breach by each step, if each stretch stands clearly above the one before.

    Medians, and the lesser of the two rises, keep a burst or a single step from passing as a climb.
    """
    first, second, third = (median(values[at : at + stretch]) for at in range(0, len(values), stretch))
    rise = min(second - first, third - second)
    if rise <= 0:
        return [0.0]
    slope, middle = (third - first) / (2 * stretch), len(values) - (stretch + 1) / 2
    misses = [value - third - slope * (at - middle) for at, value in enumerate(values)]
    noise = sqrt(sum(miss * miss for miss in misses) / (len(values) - 2))
    if rise < _RISE_SIGMAS * noise * sqrt(2 / stretch):
        return [0.0]
    slope = rise / stretch
    level = third + slope * (stretch - 1) / 2
    level = min(level, values[-1] + noise)
    within, gain = [0.0], 0.0
    for step in range(1, horizon + 1):
        gain += slope * _DAMPING**step
        spread = sqrt(noise**2 * (1 + 1 / stretch) + (_SLOPE_DOUBT * gain) ** 2)
        within.append(max(within[-1], _NORMAL.cdf((level + gain - threshold) / spread)))
    return within[1:]
