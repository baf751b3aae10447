"""Judges how far one source partition has come, so that no sensor's clock can speak for the others."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.tally import FUTURE_LIMIT_S
from stream_app.fold.windows import NEVER
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Claim

SLOWEST_AWAITED_S = 86400
"""In a backlog, a sensor this far behind the others stops holding windows open."""


class _Batch(NamedTuple):
    read_at: float
    low: float


class Watermark:
    """Follows the event times of a partition. `high` is the latest, and it rose at the clock time `high_at`."""

    def __init__(self, pace: Pace, high: float = NEVER, high_at: float = 0) -> None:
        self._pace, self.high, self.high_at = pace, high, high_at
        self._recent: deque[_Batch] = deque()
        self._last = _Batch(NEVER, NEVER)
        self._median: float = NEVER
        self._idle_at: float = NEVER
        self._first_claim_at = float("inf")
        self._least_lag_s, self._gained_at = float("inf"), float(NEVER)

    def observe(self, times: NDArray[np.float64], clock: float) -> None:
        """Take in the times of a batch's counted events."""
        if not len(times):
            return
        self._last = _Batch(clock, float(times.min()))
        self._median = float(np.partition(times, len(times) // 2)[len(times) // 2])
        while self._recent and self._recent[-1].low >= self._last.low:
            self._recent.pop()  # so that the first one is always the lowest
        self._recent.append(self._last)
        if (high := float(times.max())) > self.high:
            self.high, self.high_at = high, clock

    def caught_up(self, idle_at: float) -> None:
        """Everything appended before the clock time `idle_at` has been observed."""
        self._idle_at = max(self._idle_at, idle_at)

    def claim(self, clock: float) -> Claim:
        since = clock - self._pace.quiet_after_s
        while self._recent and self._recent[0].read_at < since:
            self._recent.popleft()
        low = (self._recent[0] if self._recent else self._last).low
        idle_at = None if self._is_replaying(low, clock) or self._idle_at == NEVER else self._idle_at
        if self._idle_at < since:
            return self._claim_behind(low, clock, idle_at)
        timely = idle_at is not None and self.high_at - self.high <= self._pace.grace_s
        # A new owner cannot know how recently the last one had events.
        self._first_claim_at = min(self._first_claim_at, clock)
        is_inherited = self.high != NEVER and self._first_claim_at > since
        if (self._recent or is_inherited) and not timely:
            # With no clock to go by, the slowest of the recent events sets the pace.
            return Claim(min(low, self._idle_at), since, idle_at)
        return Claim(min(self.high, self._idle_at), self.high_at, self._idle_at, quiet=not self._recent)

    def _claim_behind(self, low: float, clock: float, idle_at: float | None) -> Claim:
        """A sensor that is an hour fast may fill a whole batch, so stay an hour back or where we last caught up."""
        mark = min(
            max(low, self._median - SLOWEST_AWAITED_S), max(self._median - FUTURE_LIMIT_S, self._idle_at)
        )
        return Claim(max(mark, NEVER), clock, idle_at)

    def _is_replaying(self, low: float, clock: float) -> bool:
        """Old events that gain on the clock are history being replayed; those that keep pace are just late."""
        quiet_after_s, lag_s = self._pace.quiet_after_s, clock - low
        if not self._recent or lag_s <= self._pace.grace_s + quiet_after_s:
            self._least_lag_s = min(self._least_lag_s, lag_s)
            return False
        if lag_s < self._least_lag_s - quiet_after_s:
            self._least_lag_s, self._gained_at = lag_s, clock
        return clock - self._gained_at < 2 * quiet_after_s
