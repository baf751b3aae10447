"""How steadily a sensor reports, which decides whether its silence means anything."""

from msgspec import Struct

from stream_app.alert.window import Window
from stream_app.times import DAY_S

_WINDOWS_TO_JUDGE = 24
_MEMORY_WINDOWS = 288
_STEADY_BREAK_RATE = 0.03
_GAPS_KEPT = 3
_GAP_MEMORY_S = 16 * DAY_S  # long enough to have seen two weekends


class Rhythm(Struct, array_like=True):
    last_heard: int
    windows: int = 1
    """In how many it was heard, up to `_MEMORY_WINDOWS`."""
    break_rate: float = 0.0
    """The share of those that came after a gap."""
    gaps: list[tuple[int, int]] = []
    """The longest recent gaps, longest first: the length of each, and the window that ended it."""

    def hear(self, window: Window, excused: bool = False) -> None:
        """Note an event. A gap that is `excused` says nothing about the sensor's habits."""
        gap = 0 if excused else window.number - self.last_heard - 1
        self.last_heard = window.number
        if self.windows < _MEMORY_WINDOWS:
            self.windows += 1
        if gap or self.break_rate:
            self.break_rate += ((gap > 0) - self.break_rate) / self.windows
        if gap:
            self.gaps = sorted([*self._recent_gaps(window), (gap, window.number)], reverse=True)[:_GAPS_KEPT]

    @property
    def steady(self) -> bool:
        return self.windows >= _WINDOWS_TO_JUDGE and self.break_rate <= _STEADY_BREAK_RATE

    @property
    def established(self) -> bool:
        """Steady for too long to have been reporting just one attack."""
        return self.steady and self.windows >= _MEMORY_WINDOWS

    def silence(self, window: Window) -> int:
        """Windows without an event, up to and including this one."""
        return window.number - self.last_heard

    def usual_gap(self, window: Window) -> int:
        """The second longest: one long gap was an outage, whereas two are a habit, such as nights."""
        gaps = self._recent_gaps(window)
        return gaps[1][0] if len(gaps) > 1 else 0

    def _recent_gaps(self, window: Window) -> list[tuple[int, int]]:
        oldest = self.last_heard - window.count(_GAP_MEMORY_S, _MEMORY_WINDOWS)
        return [gap for gap in self.gaps if gap[1] >= oldest]
