"""Turns a zone's memory into the network's inputs, free of the series' own level and scale."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stream_app.forecast import candidates, lags
from stream_app.forecast.arrays import TINY, Floats, Ints, Records, clamp
from stream_app.forecast.calendar import CLOCK_FEATURES, Calendar
from stream_app.forecast.memory import (
    CONTEXT_WINDOWS,
    LEVEL_CANDIDATES,
    TRACKED,
    TREND_CANDIDATES,
    remember,
    typical_deviation,
    windows_seen,
)

SPANS = (5, 11, CONTEXT_WINDOWS, 72, 288)
"""Recent windows over which quantiles are taken."""
_STARTS = np.cumsum((0, *SPANS))
_SPAN_BOUNDS = list(pairwise(_STARTS.tolist()))
_FLOOR_SPANS = np.array(SPANS[2:], np.float32)
_BACK = np.concatenate([np.arange(span, dtype=np.int32) for span in SPANS])
_MEDIANS = [(span, 0.5) for span in SPANS]
_EDGE_SHARES = {11: (0, 1), 24: (0.1, 0.9), 72: (0.1, 0.3, 0.7, 0.9), 288: (0.1, 0.9, 0.98, 0, 1)}
_EDGES = [(span, share) for span, shares in _EDGE_SHARES.items() for share in shares]
_QUANTILES = _MEDIANS + _EDGES
_QUANTILE_SLOTS = np.array(
    [_STARTS[SPANS.index(span)] + round(share * (span - 1)) for span, share in _QUANTILES]
)
_LEAST, _GREATEST = _QUANTILES.index((288, 0)), _QUANTILES.index((288, 1))

_TREND_SPANS = (8, CONTEXT_WINDOWS)
_TELLING_LAGS = np.array([1, 2, 3, 4, 6, 9, 12, 18, 24, 48, 96]) - 1
_TELLING_RANKS = np.array([0, 4, lags.BEST_LAGS - 1])
_SCORE_GAIN = (0.5 / np.sqrt(lags.RATES)).astype(np.float32)
_FARTHEST = 3000.0  # in scales; inputs are kept as 16-bit floats

# The parts of `Inputs.context`, in order.
SEQUENCE = 2 * CONTEXT_WINDOWS
CONTEXT_CANDIDATES = LEVEL_CANDIDATES + len(_EDGES)
_TRACK_RECORD = 3 * TRACKED + 2
_LAG_EVIDENCE = 2 * len(_TELLING_LAGS) + len(lags.RATES) * len(_TELLING_RANKS)
_CIRCUMSTANCES = 12
CONTEXT = SEQUENCE + CONTEXT_CANDIDATES + _TRACK_RECORD + _LAG_EVIDENCE + len(_FLOOR_SPANS) + _CIRCUMSTANCES
# The parts of `Inputs.steps`: the candidates, then the blend, then the clock and the distance ahead.
STEP_CANDIDATES = TREND_CANDIDATES + candidates.COUNT + 1
STEP = STEP_CANDIDATES + CLOCK_FEATURES + 2


class Inputs(NamedTuple):
    """Values appear as `(value - level) / scale`, with the level and scale now in the zone's memory."""

    context: Floats
    """(zone, CONTEXT)"""
    steps: Floats
    """(zone, step, STEP)"""
    floor: Floats
    """A least value that keeps recurring, such as 0 in a mostly empty zone; else minus infinity."""


def _line_fits() -> Floats:
    """Weights on the newest values that give the end points, then the slopes, of least-squares lines."""
    fits = np.zeros((2, len(_TREND_SPANS), CONTEXT_WINDOWS), np.float32)
    for index, span in enumerate(_TREND_SPANS):
        fits[:, index, :span] = np.linalg.pinv(np.vander(-np.arange(span), 2, increasing=True))
    return fits


_LINE_FITS = _line_fits()


def advance(memory: Records, values: Floats, time: float, calendar: Calendar, steps: Ints) -> Inputs:
    """Add each zone's value for the window at `time`, and describe the windows `steps` after it.

    `steps` is one row for all zones or one for each, and begins with step 1.
    """
    remember(memory, values)
    seen = windows_seen(memory)
    rows = memory.view(np.float32).reshape(len(memory), -1)
    recent = rows.take(_BACK % seen[:, None] + np.arange(0, rows.size, rows.shape[1])[:, None])
    for start, end in _SPAN_BOUNDS:
        recent[:, start:end].sort()
    quantiles = recent.take(_QUANTILE_SLOTS, axis=1)
    _set_level_and_scale(memory, quantiles)
    level, scale = memory["level"][:, None], memory["scale"][:, None]

    best, best_scores = lags.best_lags(memory["lag_scores"], seen)
    period, period_score = lags.best_period(memory["lag_scores"])
    table = candidates.lookbacks(best, period, calendar.lookbacks(time, seen), seen)
    seasonal = candidates.seasonal_candidates(rows, table, memory["level"], steps)
    levels = np.concatenate([memory["values"][:, :3], memory["smoothed"], quantiles], axis=1)
    ahead = _with_trends_and_blend(memory, levels, seasonal, steps)
    memory["echo"] = seasonal[:, 0, lags.LASTING]

    floor_shares, floor = _floor(recent, quantiles[:, _LEAST], seen)
    sized = [memory["values"][:, :CONTEXT_WINDOWS] - level, memory["misses"], levels - level]
    context = [
        _in_scales(np.concatenate(sized, axis=1), scale),
        *_track_record(memory),
        *_lag_evidence(memory["lag_scores"], best_scores),
        floor_shares * 2,
        _circumstances(memory, calendar, period, period_score, best),
    ]
    by_step = _describe_steps(
        _in_scales(ahead - level[:, None], scale[:, None]), calendar.clock(time, steps.T), steps
    )
    return Inputs(np.concatenate(context, axis=1), by_step, floor)


def _describe_steps(offered: Floats, clock: Floats, steps: Ints) -> Floats:
    described = np.empty((*offered.shape[:2], STEP), np.float32)
    described[:, :, :STEP_CANDIDATES] = offered
    described[:, :, STEP_CANDIDATES:-2] = clock
    described[:, :, -2] = np.log(steps) - 1.5
    described[:, :, -1] = 2 / steps
    return described


def _floor(recent: Floats, least: Floats, seen: Ints) -> tuple[Floats, Floats]:
    """The share of each longer span that is at the least value, and that value if it has come three times."""
    at_least = (recent[:, _STARTS[2] :] == least[:, None]).astype(np.float32)
    shares = np.add.reduceat(at_least, _STARTS[2:-1] - _STARTS[2], axis=1) / _FLOOR_SPANS
    return shares, np.where(shares[:, -1] * np.minimum(seen, SPANS[-1]) > 2.5, least, -np.inf)


def _lag_evidence(scores: Floats, best_scores: Floats) -> list[Floats]:
    """How fast the series forgets, and how good its best lags are."""
    short_lags = 3 * scores[:, lags.RECENT : lags.LASTING + 1].take(_TELLING_LAGS, axis=2)
    best_lags = np.arcsinh(best_scores.take(_TELLING_RANKS, axis=2) * _SCORE_GAIN)
    return [short_lags.reshape(len(scores), -1), best_lags.reshape(len(scores), -1)]


def _in_scales(differences: Floats, scale: Floats) -> Floats:
    return clamp(differences / scale, -_FARTHEST, _FARTHEST)


def _set_level_and_scale(memory: Records, quantiles: Floats) -> None:
    level = memory["level"] = quantiles[:, SPANS.index(CONTEXT_WINDOWS)]
    memory["range"] = quantiles[:, _GREATEST] - quantiles[:, _LEAST]
    # The deviations are slow to believe a jump, which must still be within the network's reach.
    jump = np.abs(memory["values"][:, :CONTEXT_WINDOWS] - level[:, None]).max(axis=1)
    # A first value has no deviation at all, so its own size has to suggest one.
    guess = np.abs(level) * np.where(memory["observed"] < 2, np.float32(0.1), np.float32(1e-7))
    memory["scale"] = np.maximum(typical_deviation(memory) + guess, jump / 30)


def _with_trends_and_blend(memory: Records, levels: Floats, seasonal: Floats, steps: Ints) -> Floats:
    """All candidates that differ by step. Those for step 1 are kept, to be scored on the next value."""
    level = memory["level"][:, None]
    fits = ((memory["values"][:, :CONTEXT_WINDOWS] - level)[:, None, None] * _LINE_FITS).sum(axis=3)
    damped_steps = (25 * (1 - 0.96**steps)).astype(np.float32)[:, :, None]
    lines = (level + fits[:, 0])[:, None] + fits[:, None, 1] * damped_steps
    usual = seasonal[:, :, candidates.USUAL_FOR_TIME, None] + memory["usual_offsets"][:, None]
    ahead = np.concatenate([lines, usual, seasonal, usual[:, :, :1]], axis=2)  # the last becomes the blend

    errors = memory["errors"][:, 0] + 2 * memory["errors"][:, 1] + TINY
    trust = (errors.min(axis=1, keepdims=True) / errors) ** 16
    trust /= trust.sum(axis=1, keepdims=True)
    central = ahead[:, :, : TRACKED - LEVEL_CANDIDATES]
    steady = level + ((levels[:, :LEVEL_CANDIDATES] - level) * trust[:, :LEVEL_CANDIDATES]).sum(
        axis=1, keepdims=True
    )
    ahead[:, :, -1] = steady + ((central - level[:, None]) * trust[:, None, LEVEL_CANDIDATES:]).sum(axis=2)
    memory["expected"] = np.concatenate([levels[:, :LEVEL_CANDIDATES], central[:, 0]], axis=1)
    memory["blend"] = ahead[:, 0, -1]
    return ahead


def _track_record(memory: Records) -> list[Floats]:
    """How each candidate has done beside the best one, and the best one beside the scale."""
    errors = memory["errors"] / memory["scale"][:, None, None] + 0.01
    least = errors.min(axis=2)
    behind = np.log1p(8 * (errors / least[:, :, None] - 1))
    return [behind.reshape(len(memory), -1) - 1, np.arcsinh(20 * memory["agreement"]), np.log(least)]


def _circumstances(
    memory: Records, calendar: Calendar, period: Ints, period_score: Floats, best: Ints
) -> Floats:
    """The recent unrest, how much is known, the periods found and the window's length, mostly as logarithms."""
    days = memory["windows"] / np.float32(calendar.windows_per_day)
    found = np.empty((len(memory), _CIRCUMSTANCES), np.float32)
    found[:, :3] = memory["deviations"] / memory["scale"][:, None] + 0.02
    found[:, 3] = memory["observed"] / 400 + 0.003
    found[:, 4] = memory["gap"] + 1
    found[:, 5] = period / 20
    found[:, 6] = best[:, lags.LASTING, 0] / 100
    found[:, 7] = 1 - 20 * np.minimum(period_score, 0)
    found[:, 8] = min(max(calendar.windows_per_day, 1), 2880) ** 0.5 / 12
    found[:, 9] = np.minimum(days, 21) + 0.5
    np.log(found[:, :10], out=found[:, :10])
    found[:, 10] = days >= 1
    found[:, 11] = days >= 7
    return found
