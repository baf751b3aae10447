"""How probably, and how soon, a zone will reach its threshold."""

from collections.abc import Sequence
from itertools import accumulate
from math import log1p, sqrt
from statistics import NormalDist, fmean, linear_regression, median
from typing import NamedTuple

from stream_app.fold.situation import SCALE
from stream_app.forecast import Forecast

# A climb is looked for over three equal stretches of each of these lengths.
_STRETCHES = (3, 5, 8, 12)
_RISE_SIGMAS = 1.2
_CLEARLY_BETTER = 0.8
_SLOWING = 0.7
_DAMPING = 0.97
_SLOPE_FACTORS = (0.1, 0.5, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5)
"""Equally likely ways for a climb to go on, from stalling to quickening."""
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
    within = [0.0] if forecast.warming_up else _model_within(forecast)
    trend = _trend_within(values, threshold, len(forecast.p50), bounded)
    climbing = trend[-1] > within[-1]
    if climbing:
        within = trend
    windows = next(step for step, chance in enumerate(within, 1) if chance >= within[-1] / 2)
    return Outlook(within[-1], windows, climbing)


def _model_within(forecast: Forecast) -> list[float]:
    """Leans to the likeliest single window, since a jumpy zone's wide bands overstate its peaks."""
    likeliest = accumulate(forecast.p_breach, max)
    return [
        (within + 2 * single) / 3 for within, single in zip(forecast.p_breach_within, likeliest, strict=True)
    ]


def _trend_within(
    values: Sequence[float | None], threshold: float, horizon: int, bounded: bool
) -> list[float]:
    recent = [value for value in values[-3 * _STRETCHES[-1] :] if value is not None]
    # Most windows are nowhere near, and are spared the rest.
    if len(recent) < 3 * _STRETCHES[0] or not 0 < threshold - recent[-1] <= _reach(recent, horizon):
        return [0.0]
    if bounded:
        if threshold > SCALE[1]:
            return [0.0]
        recent, threshold = [_risk(value) for value in recent], _risk(threshold)
    span = max(recent) - min(recent) or 1
    gaps = [(value - threshold) / span for value in recent]
    climbs = (
        _extrapolate(gaps[-3 * stretch :], stretch, horizon)
        for stretch in _STRETCHES
        if len(recent) >= 3 * stretch
    )
    return max(climbs, key=lambda within: within[-1])


def _reach(recent: list[float], horizon: int) -> float:
    """More than any climb that led to these values could add within the horizon."""
    return (recent[-1] - min(recent)) * horizon / 4


def _risk(value: float) -> float:
    """Undoes the value's flattening near 100, so that steady growth is a straight line."""
    return -log1p(-min(value / SCALE[1], 0.999))


def _extrapolate(values: list[float], stretch: int, horizon: int) -> list[float]:
    """The probability of reaching zero by each step, if the values are a climb and not a burst or a step."""
    first, second, third = (median(values[at : at + stretch]) for at in range(0, len(values), stretch))
    if not first < second < third:
        return [0.0]
    ages = range(1 - len(values), 1)
    slope, level = linear_regression(ages, values)
    misfit = sum((value - level - slope * age) ** 2 for age, value in zip(ages, values, strict=True))
    noise = sqrt(misfit / (len(values) - 2))
    least_rise = min(second - first, third - second)
    if (
        slope <= 0
        or least_rise < _RISE_SIGMAS * noise * sqrt(2 / stretch)
        or _step_misfit(values) < _CLEARLY_BETTER * misfit
    ):
        return [0.0]
    if (latest_slope := (third - second) / stretch) < _SLOWING * slope:
        slope, level = latest_slope, third + latest_slope * (stretch - 1) / 2
    # The noise gets a fresh chance in each window, whereas the slope is wrong once for all of them.
    within, gain, all_below = [], 0.0, [1.0] * len(_SLOPE_FACTORS)
    for step in range(1, horizon + 1):
        gain += slope * _DAMPING**step
        for case, factor in enumerate(_SLOPE_FACTORS):
            all_below[case] *= _NORMAL.cdf(-(level + factor * gain) / max(noise, slope / 10))
        within.append(1 - fmean(all_below))
    return within


def _step_misfit(values: list[float]) -> float:
    """The least squared error of one level followed by another."""
    mean = fmean(values)
    offsets, count = [value - mean for value in values], len(values)
    explained = max(
        total**2 * count / (n * (count - n)) for n, total in enumerate(accumulate(offsets[:-1]), 1)
    )
    return sum(offset**2 for offset in offsets) - explained
