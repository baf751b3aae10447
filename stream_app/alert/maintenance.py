"""Which zones are under maintenance in a window."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from stream_app.alert.window import Window
from stream_app.settings import Settings
from stream_app.settings.alerts import WEEKDAYS, Maintenance


class Muted(NamedTuple):
    everywhere: bool
    zones: set[str]

    def covers(self, zone: str) -> bool:
        return self.everywhere or zone in self.zones


def muted_in(window: Window, settings: Settings) -> Muted:
    """A window that overlaps a span of maintenance at all is part of it."""
    end_s = window.start_s + window.length_s
    active = [
        plan
        for plan in settings.alerts.maintenance
        if any(
            start.timestamp() < end_s and window.start_s < end.timestamp()
            for start, end in _spans(plan, ZoneInfo(plan.timezone or settings.timezone), window)
        )
    ]
    return Muted(any(not plan.zones for plan in active), {zone for plan in active for zone in plan.zones})


def _spans(plan: Maintenance, local: ZoneInfo, near: Window) -> Iterator[tuple[datetime, datetime]]:
    start, end = plan.start, plan.end
    if isinstance(start, datetime) and isinstance(end, datetime):
        yield start.replace(tzinfo=start.tzinfo or local), end.replace(tzinfo=end.tzinfo or local)
    elif isinstance(start, time) and isinstance(end, time):
        day = datetime.fromtimestamp(near.start_s, local).date() - timedelta(days=1)
        while day <= datetime.fromtimestamp(near.start_s + near.length_s, local).date():
            if not plan.days or WEEKDAYS[day.weekday()] in plan.days:
                last_day = day + timedelta(days=end <= start)
                yield datetime.combine(day, start, local), datetime.combine(last_day, end, local)
            day += timedelta(days=1)
