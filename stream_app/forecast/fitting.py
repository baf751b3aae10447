"""Fits weights to a team's own history, judging them on its newest part, which they never train on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from stream_app.errors import UserError
from stream_app.forecast.arrays import Floats, Ints
from stream_app.forecast.calendar import Calendar
from stream_app.forecast.samples import Samples, join, make_samples
from stream_app.forecast.weights import Weights

NEWEST_WINDOWS = 20_000
"""Of each zone; older ones are left out."""
FEWEST_SAMPLES = 60
_MOST_SAMPLES = 400_000  # about 1 KB each
_MOST_JUDGING_SAMPLES = 8192
_HELD_OUT_SHARE = 0.2
_ZONES_PER_GROUP = 32
_RATE = 2e-4
_ITERATIONS_PER_CHECK = 25

History = tuple[Ints, Floats]
"""A zone's window starts, rising, and its values."""


class Fit(NamedTuple):
    weights: Weights
    error: float
    """Their quantile loss on the held-out windows, over that of the weights from which training began."""
    iterations: int
    """Run in all; the weights are the best that any of them reached."""


def history_samples(histories: Iterable[History], calendar: Calendar, seed: int) -> tuple[Samples, Samples]:
    """Samples to train on, and later ones to judge by."""
    random = np.random.default_rng(seed)
    groups = list(_on_common_grids(histories, calendar.window_s))
    share = _MOST_SAMPLES / max(sum(series.size for _, series in groups), 1)
    training, judging = [], []
    for start, series in groups:
        observed = np.flatnonzero(~np.isnan(series).all(axis=0))
        cut = observed[int((len(observed) - 1) * (1 - _HELD_OUT_SHARE))]
        # Cut short, so that no target of a training sample lies in the held-out part.
        training.append(make_samples(series[:, : max(cut, 1) + 1], start, calendar, share, random))
        judging.append(make_samples(series, start, calendar, share, random, first=cut))
    if (count := sum(len(part.context) for part in training + judging)) < FEWEST_SAMPLES:
        raise UserError(
            f"The history has {count} windows in zones whose value changes, and training needs "
            f"{FEWEST_SAMPLES}; give more, or use the starting weights, which need none."
        )
    held_out = join(judging)
    return join(training), held_out.take(random.permutation(len(held_out.context))[:_MOST_JUDGING_SAMPLES])


def fit_weights(
    start: Weights,
    training: Samples,
    judging: Samples,
    *,
    error_threshold: float,
    iteration_limit: int,
    seed: int,
    progress: Callable[[int], object],
) -> Fit:
    """Train until the error is at the threshold or the iterations are used up."""
    from stream_app.forecast.training import BATCH, Trainer  # imports TensorFlow, which takes seconds

    random = np.random.default_rng(seed)
    trainer = Trainer(start, averaging_rate=0.03)
    starting_loss = trainer.error(judging)
    best, iterations = Fit(start, 1.0, 0), 0
    while iterations < iteration_limit and best.error > error_threshold and starting_loss > 0:
        for _ in range(min(_ITERATIONS_PER_CHECK, iteration_limit - iterations)):
            trainer.step(training.take(random.integers(len(training.context), size=BATCH)), _RATE)
            iterations += 1
            progress(1)
        if (error := trainer.error(judging) / starting_loss) < best.error:
            best = Fit(trainer.weights, error, iterations)
    return best._replace(iterations=iterations)


def _on_common_grids(histories: Iterable[History], window_s: float) -> Iterator[tuple[float, Floats]]:
    """Zones that end together are stepped together: a first time, and (zone, window) with NaN in the gaps."""
    by_end = defaultdict(list)
    for times, values in histories:
        ages = np.rint((times[-1] - times) / window_s).astype(int)
        if (recent := ages < NEWEST_WINDOWS).sum() > 1:
            by_end[int(times[-1])].append((ages[recent], values[recent]))
    for end, zones in by_end.items():
        for first in range(0, len(zones), _ZONES_PER_GROUP):
            group = zones[first : first + _ZONES_PER_GROUP]
            oldest = max(ages[0] for ages, _ in group)
            series = np.full((len(group), oldest + 1), np.nan)
            for row, (ages, values) in zip(series, group, strict=True):
                row[oldest - ages] = values
            yield end - oldest * window_s, series
