"""A zone's recent values and running statistics, and how a new value changes them."""

import numpy as np

from stream_app.forecast import candidates, lags
from stream_app.forecast.arrays import TINY, Flags, Floats, Ints, Records, clamp
from stream_app.forecast.calendar import DETAIL_HISTORY, HISTORY

CONTEXT_WINDOWS = 24
"""The LSTM reads this many, and their median is the zone's level."""
LARGEST_VALUE = 1e15
SHORT_GAP = 3

SMOOTHING_RATES = np.array([0.5, 0.25, 0.1, 0.03, 0.008], np.float32)
DEVIATION_RATES = np.array([0.25, 0.03, 0.003], np.float32)
ERROR_RATES = np.array([0.08, 0.004], np.float32)
LEVEL_CANDIDATES = 3 + len(SMOOTHING_RATES) + 5
"""The last values, the smoothed levels and the medians: the same for every step."""
TREND_CANDIDATES = 4
TRACKED = LEVEL_CANDIDATES + TREND_CANDIDATES + candidates.CENTRAL
"""Candidates whose one-step errors are followed. The first is the last value."""

MEMORY = np.dtype(
    [
        ("values", "<f4", HISTORY),  # newest first, as are details and misses
        ("details", "<f4", DETAIL_HISTORY),
        ("misses", "<f4", CONTEXT_WINDOWS),  # of the blend
        ("lag_scores", "<f4", (len(lags.RATES), lags.LAGS)),
        ("smoothed", "<f4", len(SMOOTHING_RATES)),
        ("deviations", "<f4", len(DEVIATION_RATES)),
        ("expected", "<f4", TRACKED),  # each candidate's forecast of the next value
        ("errors", "<f4", (len(ERROR_RATES), TRACKED)),
        ("agreement", "<f4", TRACKED),  # whether a candidate leans from the blend towards the truth
        ("blend", "<f4"),  # the candidates' forecasts of the next value, weighted by their errors
        ("echo", "<f4"),  # the value at the best lag from the next window
        ("usual_offsets", "<f4", 2),  # from the usual value for the time of day
        ("level", "<f4"),
        ("scale", "<f4"),
        ("range", "<f4"),
        ("windows", "<f4"),  # since the first value, up to HISTORY
        ("observed", "<f4"),  # of those, the ones that were not missing
        ("gap", "<f4"),  # missing windows in a row
    ]
)
_SMOOTHING_REACH = 1.5 + 40 * SMOOTHING_RATES**2  # in deviations
_OFFSET_RATES = np.array([0.3, 0.04], np.float32)
_USUAL = LEVEL_CANDIDATES + TREND_CANDIDATES + candidates.USUAL_FOR_TIME


def windows_seen(memory: Records) -> Ints:
    return memory["windows"].astype(np.int32)


def remember(memory: Records, values: Floats) -> None:
    """Add each zone's new value. NaN is a missing window: it is filled in, and moves no statistic."""
    present = ~np.isnan(values)
    stand_in = np.where(memory["gap"] < SHORT_GAP, memory["blend"], memory["echo"])
    value = np.where(present, clamp(values, -LARGEST_VALUE, LARGEST_VALUE), stand_in).astype(np.float32)
    first = memory["observed"] == 0
    if first.any():
        _begin(memory, first, value)
    weight = present.astype(np.float32)
    detail = value - memory["level"]
    # A plain mean at first, so that no statistic remembers its starting value.
    least_rate = 1 / np.maximum(memory["observed"], 1)[:, None]
    _update_levels(memory, value, detail, weight[:, None], least_rate)
    unit = typical_deviation(memory)[:, None]
    _update_errors(memory, value, unit, weight[:, None], least_rate)
    _update_lags(memory, value, detail, unit, weight)
    for name, newest in (("values", value), ("details", detail), ("misses", value - memory["blend"])):
        history = memory[name]
        history[:, 1:] = history[:, :-1]
        history[:, 0] = newest
    memory["windows"] = np.minimum(memory["windows"] + 1, HISTORY)
    memory["observed"] = np.minimum(memory["observed"] + weight, HISTORY)
    memory["gap"] = (memory["gap"] + 1) * ~present


def typical_deviation(memory: Records) -> Floats:
    deviations = memory["deviations"]
    typical: Floats = 0.6 * deviations[:, 1] + 0.4 * deviations[:, 2] + TINY
    return typical


def _begin(memory: Records, first: Flags, value: Floats) -> None:
    memory["windows"][first] = 0
    for name in ("values", "smoothed", "expected"):
        memory[name][first] = value[first, None]
    for name in ("level", "blend"):
        memory[name][first] = value[first]


def _surprise_limit(memory: Records) -> Floats:
    """One freak value must not swamp the statistics, whereas a second one like it counts in full."""
    limit: Floats = np.where(
        memory["observed"] < CONTEXT_WINDOWS, np.inf, 20 * memory["scale"] + memory["range"]
    )
    return limit[:, None]


def _update_levels(
    memory: Records, value: Floats, detail: Floats, weight: Floats, least_rate: Floats
) -> None:
    limit = _surprise_limit(memory)
    smoothed, deviations, offsets = memory["smoothed"], memory["deviations"], memory["usual_offsets"]
    deviations += (
        weight
        * np.maximum(DEVIATION_RATES, least_rate)
        * (np.minimum(np.abs(detail)[:, None], limit) - deviations)
    )
    # Slow levels follow a burst only a little way.
    reach = typical_deviation(memory)[:, None] * _SMOOTHING_REACH
    move = clamp(value[:, None] - smoothed, -reach, reach)
    smoothed += weight * np.maximum(SMOOTHING_RATES, least_rate / (1 + least_rate)) * move
    move = (value - memory["expected"][:, _USUAL])[:, None] - offsets
    offsets += weight * _OFFSET_RATES * clamp(move, -reach[:, 1:3], reach[:, 1:3])


def _update_errors(memory: Records, value: Floats, unit: Floats, weight: Floats, least_rate: Floats) -> None:
    expected, errors, agreement = memory["expected"], memory["errors"], memory["agreement"]
    blend = memory["blend"][:, None]
    # Past a few deviations a miss counts less, or rare bursts would hide which candidate is better.
    missed = unit * np.log1p(np.abs(value[:, None] - expected) / (3 * unit)) * 3
    rates = weight * np.maximum(ERROR_RATES, least_rate)
    errors += rates[:, :, None] * (missed[:, None] - errors)
    leaning = np.tanh((expected - blend) * (2 / unit)) * np.tanh((value[:, None] - blend) * (2 / unit))
    agreement += weight * 0.005 * (leaning - agreement)


def _update_lags(memory: Records, value: Floats, detail: Floats, unit: Floats, weight: Floats) -> None:
    distances = np.empty((len(memory), 2, lags.LAGS), np.float32)
    np.subtract(memory["values"][:, : lags.LAGS], value[:, None], out=distances[:, 0])
    # Taking out some of what the two values before explain leaves less slow drift to pass for a cycle.
    details = np.concatenate([detail[:, None], memory["details"][:, : lags.LAGS + 2]], axis=1)
    sharpened = details[:, :-2] - 0.2 * (details[:, 1:-1] + details[:, 2:])
    np.subtract(sharpened[:, 1:], sharpened[:, :1], out=distances[:, 1])
    np.abs(distances, out=distances)
    distances /= unit[:, None]
    lags.update_scores(memory["lag_scores"], distances, windows_seen(memory), weight)
