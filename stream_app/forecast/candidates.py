"""Simple forecasts for each step ahead, among which the network chooses.

Each is an order statistic of some past windows: those at the best lags, at multiples of the best
period, or at the same local time. A "detail" is a value's difference from the level at its time.
"""

from typing import NamedTuple

import numpy as np

from stream_app.forecast import lags
from stream_app.forecast.arrays import Floats, Ints
from stream_app.forecast.calendar import DETAIL_HISTORY, HISTORY

GROUP = lags.BEST_LAGS
PERIOD, SCHEDULE, SAME_TIME, NEARBY_TIME, SAME_WEEKDAY = range(5, 10)  # after the five memories of lags


class Pool(NamedTuple):
    """Groups of past windows of one size, each a source of lookbacks and whether it reads details."""

    size: int
    groups: list[tuple[int, bool]]


SINGLES = Pool(
    1,
    [
        (lags.ANALOGUE, False),
        (lags.RECENT, False),
        (lags.LASTING, False),
        (PERIOD, False),
        (NEARBY_TIME, False),
    ],
)
TRIPLES = Pool(
    3,
    [
        (lags.ANALOGUE, False),
        (lags.RECENT, False),
        (lags.LASTING, False),
        (PERIOD, False),
        (SAME_TIME, False),
        (lags.LASTING_DETAIL, True),
    ],
)
SEVENS = Pool(
    7,
    [
        (lags.RECENT, False),
        (PERIOD, False),
        (SAME_WEEKDAY, False),
        (lags.RECENT_DETAIL, True),
        (PERIOD, True),
    ],
)
WIDE = Pool(
    GROUP,
    [
        (NEARBY_TIME, False),
        (lags.ANALOGUE, False),
        (lags.LASTING, False),
        (lags.LASTING_DETAIL, True),
        (PERIOD, True),
        (SCHEDULE, True),
        (SAME_TIME, True),
    ],
)
_POOLS = (SINGLES, TRIPLES, SEVENS, WIDE)
_COLUMNS = np.array(
    [source * GROUP + rank for pool in _POOLS for source, _ in pool.groups for rank in range(pool.size)]
)
_READS_DETAIL = np.array([detail for pool in _POOLS for _, detail in pool.groups for _ in range(pool.size)])
_ENDS = np.cumsum([pool.size * len(pool.groups) for pool in _POOLS])
_FIRST_SLOT = np.where(_READS_DETAIL, HISTORY, 0).astype(np.int32)
_LAST_SLOT = np.where(_READS_DETAIL, DETAIL_HISTORY - 1, HISTORY - 1).astype(np.int32)
_RANKS = np.arange(GROUP, dtype=np.int32)

_CENTRAL_GROUPS = [group for pool in (*_POOLS, WIDE) for group in pool.groups]
_OUTER_GROUPS = 2 * SEVENS.groups + 2 * WIDE.groups
IS_DETAIL = np.array([detail for _, detail in _CENTRAL_GROUPS + _OUTER_GROUPS])
CENTRAL = len(_CENTRAL_GROUPS)
"""The first candidates aim at the median; the rest at the edges of the band."""
COUNT = len(IS_DETAIL)
USUAL_FOR_TIME = CENTRAL - len(WIDE.groups)
"""The trimmed mean of earlier days at about the same time."""


def lookbacks(best: Ints, period: Ints, calendar: Ints, seen: Ints) -> Ints:
    """For every past window to read: its cycle, and how much further back than one cycle it lies."""
    zones = len(seen)
    table = np.zeros((zones, 2, (SAME_WEEKDAY + 1) * GROUP), np.int32)
    table[:, 0, : PERIOD * GROUP] = best.reshape(zones, -1)
    period = np.minimum(period, seen)[:, None]
    cycles = np.minimum(seen, DETAIL_HISTORY)[:, None] // period
    table[:, 0, PERIOD * GROUP : SCHEDULE * GROUP] = period
    table[:, 1, PERIOD * GROUP : SCHEDULE * GROUP] = _RANKS % cycles * period
    table[:, :, SCHEDULE * GROUP : SCHEDULE * GROUP + calendar.shape[2]] = calendar
    return table.take(_COLUMNS, axis=2)


def seasonal_candidates(memory: Floats, table: Ints, level: Floats, steps: Ints) -> Floats:
    """(zone, step, candidate), from rows of `memory` that begin with values and details, newest first."""
    zones = len(memory)
    slots = -steps[:, :, None] % table[:, None, 0]
    slots += table[:, None, 1]
    np.maximum(slots, 0, out=slots)
    np.minimum(slots, _LAST_SLOT, out=slots)
    slots += (_FIRST_SLOT + np.arange(0, memory.size, memory.shape[1], dtype=np.int32)[:, None])[:, None]
    past = memory.take(slots)
    triples, sevens, wide = (
        np.sort(past[:, :, start:end].reshape(zones, steps.shape[1], -1, pool.size))
        for pool, start, end in zip(_POOLS[1:], _ENDS, _ENDS[1:], strict=False)
    )
    trimmed_mean = wide[..., 4:-4].sum(axis=3) / (GROUP - 8)
    central = [past[:, :, : _ENDS[0]], triples[..., 1], sevens[..., 3], wide[..., GROUP // 2], trimmed_mean]
    found = np.concatenate([*central, sevens[..., 0], sevens[..., -1], wide[..., 1], wide[..., -2]], axis=2)
    found += IS_DETAIL * level[:, None, None]
    return found
