"""Reads the probability of reaching a threshold off the forecast quantiles."""

import numpy as np

from stream_app.forecast.arrays import TINY, Floats, clamp

BAND = (0.1, 0.5, 0.9)
KNOTS = (*BAND, 0.98)
"""The quantiles that the network gives, of a step's value and then of the peak up to that step."""
_LOG_ODDS = np.log(np.divide(KNOTS, np.subtract(1, KNOTS)))
_RISES = np.diff(_LOG_ODDS)
# Between knots the log odds are linear in the value; the first and last segments go on outwards.
_LEAST, _MOST = np.array([-12.0, 0, 0]), np.array([1, 1, 12.0])


def breach_probabilities(knots: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """(zone, step): of being at the threshold in a step, and of having been by that step."""
    both = knots.reshape(*knots.shape[:2], 2, len(KNOTS))
    # A point mass on the threshold is at it, hence the nudge.
    nudged = thresholds * (1 - 1e-9 * np.sign(thresholds)) - 100 * TINY
    above = nudged[:, None, None, None] - both[..., :-1]
    along = clamp(above / (both[..., 1:] - both[..., :-1] + TINY), _LEAST, _MOST)
    chances = 1 / (1 + np.exp(_LOG_ODDS[0] + (along * _RISES).sum(axis=3)))
    at_step, by_peak = chances[:, :, 0], chances[:, :, 1]
    # Breaching by a step is at least as likely as in any one step, and at most as likely as their sum.
    within = clamp(by_peak, at_step, at_step.cumsum(axis=1))
    return at_step, np.maximum.accumulate(within, axis=1)
