"""What goes into the forecaster for a window, and what comes out."""

from msgspec import Struct


class Observation(Struct, frozen=True):
    """One zone's value in one window."""

    time: float
    """The window's start, in epoch seconds."""
    value: float | None
    """None for a missing window, which teaches nothing."""
    threshold: float
    learn: bool = True
    """False keeps the value out of the weights; the forecast still follows it."""


class Forecast(Struct, frozen=True):
    """The next windows of one zone; each list has one entry for each step of the horizon."""

    p10: list[float]
    p50: list[float]
    p90: list[float]
    p_breach: list[float]
    """Of being at the threshold in that window."""
    p_breach_within: list[float]
    """Of having been at the threshold in any window up to that one."""
    warming_up: bool
    relative_error: float | None
    """Recent one-step error over the last-value forecast's; below 1 is better."""
    state: str
    """`ok`, `fallback` (a simple forecast is published while the network trails it) or `reset`."""
    knots: list[float] = []
    """The quantiles behind the probabilities, flat; see `breach.KNOTS`."""
