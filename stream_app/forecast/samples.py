"""Training samples, made by running the production features over whole series."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stream_app.forecast import features
from stream_app.forecast.arrays import TINY, Floats, Ints
from stream_app.forecast.calendar import Calendar
from stream_app.forecast.memory import MEMORY

STEPS_PER_SAMPLE = 4
USUAL_HORIZON = 12
LONGEST_HORIZON = 288


class Samples(NamedTuple):
    """One row an origin, with step 1 and a few later ones drawn at random."""

    context: Floats
    steps: Floats
    targets: Floats
    """(origin, step, 2): the value, and the peak up to it, in scales from the level."""
    importance: Floats
    """(origin, step): turns a loss in scales into a share of the series' usual error; 0 for no target."""

    def take(self, rows: Ints | slice) -> "Samples":
        return Samples(*(part[rows] for part in self))


def join(parts: Sequence[Samples]) -> Samples:
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def make_samples(
    series: Floats,
    start: float,
    calendar: Calendar,
    share: float,
    random: np.random.Generator,
    first: int = 0,
) -> Samples:
    """Sample `share` of the windows of `series` (zone, window; NaN where missing) from `first` on, in time order."""
    zones, length = series.shape
    memory = np.zeros(zones, MEMORY)
    padded = np.pad(series, ((0, 0), (0, LONGEST_HORIZON)), constant_values=np.nan)
    misses = np.full(series.shape, np.nan)
    parts = []
    for window in range(length - 1):
        wanted = window == first or (window > first and random.random() < share)
        steps = _draw_steps(zones, random) if wanted else np.ones((1, 1), np.int32)
        inputs = features.advance(
            memory, series[:, window], start + window * calendar.window_s, calendar, steps
        )
        misses[:, window] = np.abs(series[:, window + 1] - memory["blend"])
        if wanted:
            future = padded[:, window + 1 : window + 1 + steps.max()] - memory["level"][:, None]
            both = np.stack([future, np.fmax.accumulate(future, axis=1)], axis=2)
            targets = np.take_along_axis(both, steps[:, :, None] - 1, axis=1) / memory["scale"][:, None, None]
            usable = ~np.isnan(targets[:, :, 0]) & (memory["observed"] > 0)[:, None]
            importance = (
                usable * memory["scale"][:, None] / np.maximum(steps / USUAL_HORIZON, 1) ** 0.5
            ).astype(np.float32)
            targets = np.clip(np.nan_to_num(targets), -1e4, 1e4).astype(np.float32)
            parts.append(
                Samples(
                    inputs.context.astype(np.float16), inputs.steps.astype(np.float16), targets, importance
                )
            )
    samples = join(parts)
    usual_error = np.nansum(misses, axis=1) / np.maximum((~np.isnan(misses)).sum(axis=1), 1)
    # A series that never changes has nothing to teach.
    per_error = np.tile((usual_error > TINY) / (usual_error + TINY), len(parts))[:, None]
    samples = samples._replace(importance=np.minimum(samples.importance * per_error, 10).astype(np.float32))
    return samples.take(np.flatnonzero(samples.importance.any(axis=1)))


def _draw_steps(zones: int, random: np.random.Generator) -> Ints:
    steps = random.integers(2, USUAL_HORIZON + 1, (zones, STEPS_PER_SAMPLE), np.int32)
    steps[:, 0] = 1
    far = USUAL_HORIZON * (LONGEST_HORIZON / USUAL_HORIZON) ** random.random(zones)
    steps[:, -1] = np.where(random.random(zones) < 0.15, far, steps[:, -1])
    return steps
