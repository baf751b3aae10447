"""What is normal for one measure of a zone's activity, and when it is far above that."""

from msgspec import Struct

from stream_app.alert.window import Window
from stream_app.times import DAY_S

WINDOWS_IN_SHORTEST_DAY = 24
_WINDOWS_TO_JUDGE = 24
_DAYS_KEPT = 14
# Until a whole daily cycle has been seen, a morning can look like a surge.
_FIRST_DAY_MARGIN = 2
_HOLD = 2 / 3


class Baseline(Struct):
    """The usual peak is the second highest of the last days' peaks.

    So one bad day is not usual, and neither is today, however slowly it has built up.
    """

    usual_peak: float = 0.0
    peaks: list[float] = []
    today_peak: float = 0.0
    today_windows: int = 0
    surging: bool = False

    def surges(self, window: Window, level: float, factor: float, floor: float) -> bool:
        """Judge and learn `level`. A usual peak below `floor` counts as `floor`."""
        limit = factor * max(self.usual_peak, floor) * (1 if self.peaks else _FIRST_DAY_MARGIN)
        if self.peaks or self.today_windows >= _WINDOWS_TO_JUDGE:
            self.surging = level > (max(limit * _HOLD, limit / factor) if self.surging else limit)
        # A surge is learned only up to the limit, so a higher level must last for days to become usual.
        self.today_peak = max(self.today_peak, min(level, limit) if self.surging else level)
        if not (self.peaks or self.surging):
            self.usual_peak = max(self.usual_peak, level)
        self.today_windows += 1
        if self.today_windows >= window.count(DAY_S, WINDOWS_IN_SHORTEST_DAY):
            self._end_day()
        return self.surging

    def _end_day(self) -> None:
        # A first day has no other to outvote its surges, so they are left out.
        self.peaks = [*self.peaks, self.today_peak][-_DAYS_KEPT:] if self.peaks else [self.usual_peak]
        self.usual_peak = sorted(self.peaks)[-2:][0]
        self.today_peak, self.today_windows = 0.0, 0
