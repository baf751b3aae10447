"""Whether what the dashboard shows is the present."""

import math
from typing import Literal

State = Literal["broker_lost", "loading", "waiting", "live", "replaying", "delayed", "stale"]

SLACK_S = 30
"""What workers may take beyond the grace to publish a window."""
LEAST_PATIENCE_S = 15


class Freshness:
    """Judges by the age of the newest window and, where that is old, by whether newer ones keep coming."""

    def __init__(self, window_s: float, grace_s: float) -> None:
        self.window_s = window_s
        self._grace_s = grace_s
        self.loading = True
        self.broker_problem: str | None = None
        self.newest_end_s: float | None = None
        self._advanced_at = -math.inf
        self._pace_s = 0.0

    def saw_window(self, start_s: float, end_s: float, now: float) -> None:
        if self.newest_end_s is not None and end_s <= self.newest_end_s:
            return
        self.newest_end_s, self.window_s = end_s, end_s - start_s
        # What was on the topic already says nothing about whether more is coming.
        if not self.loading:
            gap_s = now - self._advanced_at
            self._pace_s = gap_s if gap_s <= self._allowance_s else 0.0
            self._advanced_at = now

    def state(self, now: float) -> State:
        if self.broker_problem is not None:
            return "broker_lost"
        if self.loading:
            return "loading"
        if self.newest_end_s is None:
            return "waiting"
        if now - self.newest_end_s <= self._allowance_s:
            return "live"
        if now - self._advanced_at > min(max(3 * self._pace_s, LEAST_PATIENCE_S), self._allowance_s):
            return "stale"
        return "replaying" if self._pace_s < self.window_s / 2 else "delayed"

    def is_behind(self, end_s: float) -> bool:
        """Whether a zone whose last window ended then has stopped, while others go on."""
        return self.newest_end_s is not None and self.newest_end_s - end_s > 2 * self.window_s

    @property
    def _allowance_s(self) -> float:
        """The next window is due one window and the grace after the end of the last."""
        return 1.5 * self.window_s + self._grace_s + SLACK_S
