"""Where the same local time of day and of week lies in a zone's past."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from stream_app.errors import UserError
from stream_app.forecast.arrays import Floats, Ints
from stream_app.times import DAY_S

WEEK_S = 7 * DAY_S
HISTORY = 4096
"""Windows of values kept: two weeks of five-minute windows."""
DETAIL_HISTORY = 2048
"""Windows kept of the values' differences from their level."""

_MOST_CYCLES = 21
# The past windows to compare with a target, as (days before, windows aside), nearest day first.
_SAME_TIME = [(day, 0) for day in range(1, _MOST_CYCLES + 1)]
_NEARBY_TIME = [(day, aside) for day in range(1, 8) for aside in (0, -1, 1)]
_SAME_WEEKDAY = [(7, 0), (7, -1), (7, 1), (14, 0), (14, -1), (14, 1), (21, 0)]
CLOCK_FEATURES = 4


class Calendar:
    """The local clock, for one window length."""

    def __init__(self, window_s: float, timezone: str) -> None:
        self.window_s = window_s
        self.windows_per_day = DAY_S / window_s
        try:
            self._zone = ZoneInfo(timezone)
        except (KeyError, ValueError):
            raise UserError(f"{timezone!r} is not a time zone; give a name such as Europe/Berlin.") from None
        self._offset_s = lru_cache(maxsize=2048)(self._utc_offset_s)
        self._offsets_s = lru_cache(maxsize=64)(self._offsets_by_day_s)
        self._groups = lru_cache(maxsize=64)(self._comparable_windows)
        self._lookbacks = lru_cache(maxsize=HISTORY)(self._known_lookbacks)

    def lookbacks(self, time: float, seen: Ints) -> Ints:
        """For each zone, the cycle and the further windows back of every comparable past window."""
        offsets_s = self._offsets_s(int(time // 3600))
        return np.array([self._lookbacks(offsets_s, count) for count in seen.tolist()])

    def clock(self, time: float, steps: Ints) -> Floats:
        """For each step: the local time of day as a point on a circle, the weekend, and the full hour."""
        local_s = steps * float(self.window_s) + (time + self._offset_s(int(time // 3600)))
        angle = local_s * (2 * np.pi / DAY_S)
        weekend = (local_s - 2 * DAY_S) % WEEK_S < 2 * DAY_S  # 3 January 1970 was a Saturday
        return np.array([np.sin(angle), np.cos(angle), weekend, local_s % 3600 < self.window_s], np.float32).T

    def _utc_offset_s(self, hour: int) -> float:
        offset = datetime.fromtimestamp(max(hour, 0) * 3600, self._zone).utcoffset()
        return offset.total_seconds() if offset else 0.0

    def _offsets_by_day_s(self, hour: int) -> tuple[float, ...]:
        return tuple(self._offset_s(hour - 24 * day) for day in range(_MOST_CYCLES + 1))

    def _comparable_windows(self, offsets_s: tuple[float, ...]) -> list[tuple[int, Ints, int]]:
        """For each group: its cycle, its lags, and how far back the history that it reads goes."""
        # Wide windows have no neighbours at nearly the same time of day.
        reach = min(round(self.windows_per_day / 96), 6) or int(self.windows_per_day >= 24)

        def windows(span_s: float) -> int:
            return max(round(span_s / self.window_s), 1)

        def by_day(wanted: list[tuple[int, int]], kept: int) -> tuple[int, Ints, int]:
            lags = [
                windows(day * DAY_S + offsets_s[day] - offsets_s[0]) + aside * reach for day, aside in wanted
            ]
            return windows(wanted[0][0] * DAY_S), np.array(lags), kept

        # Scheduled jobs favour the full hour; wider windows cannot show that, but remember more weeks.
        schedule_s = 3600 if self.window_s < 3600 else WEEK_S
        schedule = np.array([windows(cycles * schedule_s) for cycles in range(1, _MOST_CYCLES + 1)])
        return [
            (windows(schedule_s), schedule, DETAIL_HISTORY),
            by_day(_SAME_TIME, DETAIL_HISTORY),
            by_day(_NEARBY_TIME, HISTORY),
            by_day(_SAME_WEEKDAY, HISTORY),
        ]

    def _known_lookbacks(self, offsets_s: tuple[float, ...], seen: int) -> Ints:
        cycles, further = [], []
        for cycle, lags, kept in self._groups(offsets_s):
            known, ranks = lags[lags <= min(seen, kept)], np.arange(len(lags))
            # Until a whole cycle has been seen, recent values stand in.
            cycles += [cycle if len(known) else 1] * len(lags)
            further.append(known.take(ranks, mode="wrap") - cycle if len(known) else ranks % seen)
        return np.array([cycles, np.concatenate(further)], np.int32)
