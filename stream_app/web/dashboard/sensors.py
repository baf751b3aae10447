"""Each sensor's recent events, added up from the forecast records of all zones."""

from collections import OrderedDict

SENSOR_LIMIT = 10_000
WINDOWS_KEPT = 24


class Sensors:
    """At most `SENSOR_LIMIT` sensors; the one heard from longest ago gives way."""

    def __init__(self) -> None:
        self.events: OrderedDict[str, dict[float, int]] = OrderedDict()
        """By sensor, then by the end of the window."""

    def add(self, counts: dict[str, int], window_end_s: float) -> None:
        for sensor, count in counts.items():
            if count <= 0:
                continue
            windows = self.events.setdefault(sensor, {})
            windows[window_end_s] = windows.get(window_end_s, 0) + count
            if len(windows) > WINDOWS_KEPT:
                del windows[min(windows)]
            self.events.move_to_end(sensor)
        while len(self.events) > SENSOR_LIMIT:
            self.events.popitem(last=False)

    def trend(self, sensor: str, newest_end_s: float, window_s: float) -> list[int]:
        """Events in each of the last windows, oldest first."""
        windows = self.events.get(sensor, {})
        return [windows.get(newest_end_s - back * window_s, 0) for back in reversed(range(WINDOWS_KEPT))]

    def last_heard_s(self, sensor: str) -> float | None:
        """The end of the last window with events."""
        return max(self.events.get(sensor, {}), default=None)
