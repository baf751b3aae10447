"""Compares each value with what was forecast, to calibrate the bands and to notice a failing network."""

import numpy as np

from stream_app.forecast.arrays import TINY, Flags, Floats, Ints, Records, clamp

REVIEWED_STEPS = 12
"""Later steps are calibrated like the last of these, so stored state suits any horizon."""
OUTSIDE_SHARE = 0.1
CALIBRATION_RATE = 0.005
STRETCH_LIMITS = (-0.5, 1.0)  # natural logarithms
ERROR_RATE = 0.01
LOSING_RATIO, RECOVERED_RATIO = 1.25, 1.05
PATIENCE_WINDOWS = 48
RESET_NOTICE_WINDOWS = 12

PUBLISHED, NETWORK, BLEND, LAST_VALUE = range(4)
REVIEW = np.dtype(
    [
        ("bands", "<f4", (REVIEWED_STEPS, REVIEWED_STEPS, 2)),  # by age, then step: p10 and p90
        ("stretch", "<f4", (REVIEWED_STEPS, 2)),  # of each side of the band, as a logarithm
        ("expected", "<f4", 4),  # the next value, by each of the four forecasters above
        ("errors", "<f4", 4),
        ("losing", "<f4"),  # windows in a row for which the network has trailed a simple forecaster
        ("reset_notice", "<f4"),  # windows for which records still say that the weights were reset
    ]
)
_SIDES = np.array([-1, 1], np.float32)


def review_value(review: Records, memory: Records, present: Flags) -> Flags:
    """Score the newest value in `memory`; True for zones whose network has just lost its place."""
    value, observed = memory["values"][:, :1], memory["observed"][:, None]
    counts = present[:, None] & (observed > 1)
    due_bands = review["bands"].diagonal(axis1=1, axis2=2).swapaxes(1, 2)
    outside = (value[:, None] - due_bands) * _SIDES > 0
    stretch = review["stretch"]
    stretch += (counts & (observed > REVIEWED_STEPS))[:, None] * CALIBRATION_RATE * (outside - OUTSIDE_SHARE)
    stretch[:] = clamp(stretch, *STRETCH_LIMITS)

    errors = review["errors"]
    errors += counts * ERROR_RATE * (np.abs(value - review["expected"]) - errors)
    was_falling_back = is_falling_back(review)
    # The margin keeps a near-perfect network from losing to a perfect simple forecast.
    allowed = np.where(was_falling_back, RECOVERED_RATIO, LOSING_RATIO) * errors[:, BLEND:].min(axis=1)
    trails = errors[:, NETWORK] > allowed + 0.05 * memory["scale"] + 1e-4 * np.abs(memory["level"])
    review["losing"] = (review["losing"] + present) * trails
    review["reset_notice"] = np.maximum(review["reset_notice"] - 1, 0)
    return is_falling_back(review) & ~was_falling_back


def is_falling_back(review: Records) -> Flags:
    falling_back: Flags = review["losing"] >= PATIENCE_WINDOWS
    return falling_back


def states(review: Records) -> list[str]:
    notes = zip(is_falling_back(review).tolist(), review["reset_notice"].tolist(), strict=True)
    return ["fallback" if falling_back else "reset" if reset else "ok" for falling_back, reset in notes]


def relative_errors(review: Records, memory: Records) -> list[float | None]:
    """None where the value has lately hardly changed, since any error is huge beside none."""
    return [
        errors[PUBLISHED] / errors[LAST_VALUE] if errors[LAST_VALUE] > 1e-3 * scale + TINY else None
        for errors, scale in zip(review["errors"].tolist(), memory["scale"].tolist(), strict=True)
    ]


def simple_knots(review: Records, memory: Records, blend: Floats, steps: Ints) -> Floats:
    """What is published in the network's place: the better simple forecast, with a band from its error."""
    errors = review["errors"]
    use_blend = errors[:, BLEND, None] <= errors[:, LAST_VALUE, None]
    middle = np.where(use_blend, blend, memory["values"][:, :1])[:, :, None]
    spread = (errors[:, BLEND:].min(axis=1)[:, None] * steps**0.2)[:, :, None]
    knots: Floats = middle + spread * np.array([-1.6, 0, 1.6, 3.5] * 2)
    return knots


def calibrate(review: Records, knots: Floats) -> None:
    """Stretch the knots on each side of the median, in place."""
    stretch = np.exp(review["stretch"].take(np.arange(knots.shape[1]), axis=1, mode="clip"))
    middle = knots[:, :, 1:2]
    knots[:, :, :4] = middle + (knots[:, :, :4] - middle) * stretch.take([0, 0, 1, 1], axis=2)


def note_forecast(review: Records, memory: Records, knots: Floats, network_next: Floats) -> None:
    bands, expected = review["bands"], review["expected"]
    bands[:, 1:] = bands[:, :-1]
    bands[:, 0] = knots[:, :REVIEWED_STEPS, 0:3:2]
    expected[:, PUBLISHED], expected[:, NETWORK] = knots[:, 0, 1], network_next
    expected[:, BLEND], expected[:, LAST_VALUE] = memory["blend"], memory["values"][:, 0]
