"""Puts ready-made values in the order in which their windows close."""

from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.windows import EMPTY_RUN_LIMIT
from stream_app.read.series import Series, ZoneSeries


def series_windows(series: Series) -> Iterator[tuple[int, dict[str, float | None]]]:
    """Each zone runs from its first row to its last, with None for the windows of a gap."""
    zones = [_points(zone, points, series.window_s) for zone, points in sorted(series.zones.items())]
    for time, points in groupby(merge(*zones, key=itemgetter(0)), itemgetter(0)):
        yield time, {zone: value for _, zone, value in points}


def count_times(series: Series) -> int:
    return sum(1 for _ in series_windows(series))


def series_silences(series: Series) -> list[tuple[float, float]]:
    """The gaps that are too long to be replayed whole."""
    return [
        (int(zone.times[row]) + series.window_s, int(zone.times[row + 1]))
        for zone in series.zones.values()
        for row in np.flatnonzero(np.diff(zone.times) > (EMPTY_RUN_LIMIT + 1) * series.window_s)
    ]


def _gaps(points: ZoneSeries, window_s: int) -> NDArray[np.int64]:
    """How many missing windows follow each row. Rounded, since days of 23 or 25 hours leave none."""
    windows = np.rint(np.diff(points.times, append=points.times[-1]) / window_s).astype(np.int64)
    return np.clip(windows - 1, 0, EMPTY_RUN_LIMIT)


def _points(zone: str, points: ZoneSeries, window_s: int) -> Iterator[tuple[int, str, float | None]]:
    for time, value, gap in zip(points.times, points.values, _gaps(points, window_s), strict=True):
        yield int(time), zone, float(value)
        for number in range(1, gap + 1):
            yield int(time) + number * window_s, zone, None
