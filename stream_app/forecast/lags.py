"""Finds the lags at which a zone's past resembles its present.

Scanners and scheduled jobs repeat at odd periods. Every lag has running scores, lower where the value
that many windows ago has been close to the new one. A short memory finds analogues of the last few
windows, and a long one finds periods.
"""

import numpy as np

from stream_app.forecast.arrays import Floats, Ints

LAGS = 640
BEST_LAGS = 21
SHORTEST_LAG = 12
"""Shorter lags only repeat what the recent values say; a short period shows at its multiples."""

ANALOGUE, RECENT, LASTING, RECENT_DETAIL, LASTING_DETAIL = range(5)
RATES = np.array([0.3, 0.04, 0.004, 0.025, 0.002], np.float32)[:, None]
_SOURCE = np.array([0, 0, 0, 1, 1])  # values, or their differences from the level

_LAG = np.arange(1, LAGS + 1, dtype=np.int32)
_PERIODS = np.arange(2, 161)
_MULTIPLES = [np.arange(period, LAGS + 1, period)[:24] - 1 for period in _PERIODS]
_COMB = np.concatenate(_MULTIPLES)
_COMB_STARTS = np.cumsum([0] + [len(multiples) for multiples in _MULTIPLES[:-1]])
_COMB_WEIGHT = np.array([len(multiples) ** -0.5 for multiples in _MULTIPLES], np.float32)
_LAG_BITS = 10
_SCORE_UNITS = 2**17


def update_scores(scores: Floats, distances: Floats, seen: Ints, weight: Floats) -> None:
    """Add one window's `distances` (zone, values or details, lag), in deviations. They are overwritten."""
    costs = np.minimum(distances, 10, out=distances)
    # Whole distances of values reward a lag that foresees bursts; roots of details find cycles beneath them.
    costs[:, 0] *= 0.5
    np.sqrt(costs[:, 1], out=costs[:, 1])
    known = (seen[:, None, None] >= _LAG).astype(np.float32)
    costs *= known
    costs -= (
        costs.sum(axis=2, keepdims=True)
        / np.maximum(np.minimum(seen, LAGS), 1, dtype=np.float32)[:, None, None]
    )
    costs *= known
    change = costs.take(_SOURCE, axis=1)
    change -= scores
    change *= RATES * weight[:, None, None]
    scores += change


def best_lags(scores: Floats, seen: Ints) -> tuple[Ints, Floats]:
    """Each memory's best lags and their scores, best first; the shorter lag wins a tie."""
    # Sorting integers that hold both score and lag is several times faster than an indirect sort.
    keys = (scores[:, :, SHORTEST_LAG - 1 :] * _SCORE_UNITS).astype(np.int32)
    keys <<= _LAG_BITS
    lags = _LAG[SHORTEST_LAG - 1 :]
    keys += np.where(lags <= seen[:, None, None], lags, lags + (10 * _SCORE_UNITS << _LAG_BITS))
    keys.partition(BEST_LAGS, axis=2)
    best = np.sort(keys[:, :, :BEST_LAGS], axis=2)
    best_scores = np.minimum(best >> _LAG_BITS, 0).astype(np.float32) / _SCORE_UNITS
    return ((best & (2**_LAG_BITS - 1)) - 1) % seen[:, None, None] + 1, best_scores


def best_period(scores: Floats) -> tuple[Ints, Floats]:
    """The period whose multiples score best together, which finds cycles too weak for any one lag."""
    pooled = scores[:, LASTING_DETAIL] + 0.15 * scores[:, RECENT_DETAIL]
    pooled[:, : SHORTEST_LAG - 1] = 0
    comb = np.add.reduceat(pooled.take(_COMB, axis=1), _COMB_STARTS, axis=1) * _COMB_WEIGHT
    return _PERIODS[comb.argmin(axis=1)].astype(np.int32), comb.min(axis=1)
