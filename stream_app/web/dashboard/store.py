"""All that the dashboard knows, in bounded memory."""

import time
from collections.abc import Callable

import msgspec
import structlog

from stream_app.fold.totals import ALL_ZONES
from stream_app.records import ForecastRecord
from stream_app.settings import Settings
from stream_app.times import epoch_s
from stream_app.web.dashboard.freshness import Freshness
from stream_app.web.dashboard.sensors import Sensors
from stream_app.web.dashboard.zones import Zones
from stream_app.web.incidents import Incidents, decode_alert
from stream_app.web.track import decode_forecast

log = structlog.get_logger()

FUTURE_LIMIT_S = 86_400
"""A window further ahead is no worker's, and would make every true one look like a repeat."""
UNHEARD_LIMIT_S = 86_400
UNREADABLE = (msgspec.DecodeError, ValueError, OverflowError, RecursionError)


class Store:
    """Takes the records of the output topics as they come, repeats and rubbish included."""

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self.name = settings.name
        self.clock = clock
        self.zones = Zones(settings.max_zones + 1, settings.dashboard.history)
        self.incidents = Incidents(max(settings.max_zones, 20_000))
        self.sensors = Sensors()
        self.freshness = Freshness(settings.window_s, settings.grace_s)
        self.unreadable = 0

    def add_forecast(self, value: bytes | None) -> None:
        try:
            self._add_forecast(decode_forecast(value or b""))
        except UNREADABLE as error:
            self._skip("forecast", error)

    def add_alert(self, value: bytes | None) -> None:
        try:
            self.incidents.add(decode_alert(value or b""))
        except UNREADABLE as error:
            self._skip("alert", error)

    def _add_forecast(self, record: ForecastRecord) -> None:
        now = self.clock()
        start_s, end_s = epoch_s(record.window_start), epoch_s(record.window_end)
        if not 0 <= start_s < end_s <= now + FUTURE_LIMIT_S:
            raise ValueError("the window's times are impossible")
        if not self.zones.add(record, now):
            return
        self.zones.forget_unheard(since=now - max(UNHEARD_LIMIT_S, 10 * (end_s - start_s)))
        self.freshness.saw_window(start_s, end_s, now)
        if record.zone != ALL_ZONES:
            self.sensors.add(record.sensors, end_s)

    def _skip(self, kind: str, error: Exception) -> None:
        self.unreadable += 1
        # The 1st, 2nd, 4th and so on, so that a topic full of rubbish does not flood the log.
        if self.unreadable.bit_count() == 1:
            log.warning("Skipped an unreadable record", kind=kind, reason=repr(error), so_far=self.unreadable)
