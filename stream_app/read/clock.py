"""Gives a written time its zone, its year, and its pass through the hour that autumn repeats."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from stream_app.read.stamps import Spelling, Written, is_compact, written
from stream_app.read.values import Memo, Unreadable, quoted
from stream_app.settings import Settings
from stream_app.times import DAY_S

EARLIEST_REAL_TIME = 946_684_800  # 2000; earlier times come from clocks and files that were never set
LATEST_TIME = 100_000_000_000  # the year 5138; greater numbers count in smaller units
MOST_AHEAD_S = 15 * 3600  # local time runs up to 14 hours ahead of UTC, and a clock may be fast
USUAL_SPELLING = Spelling()

Stamp = str | int | float
_Question = tuple[str, Spelling, str, float]
"""A stamp, its spelling, the sensor's time zone, and the hour of arrival."""

_HOUR_S = 3600
_LONGEST_STAMP = 80
_FAST_CLOCK_S = 300
_DISORDER_S = 120
_QUARTERS = ("00", "15", "30", "45")
_EPOCH = re.compile(r"(\d{1,19})(?:[.,](\d+))?", re.ASCII)
_PAST_THE_HOUR = re.compile(
    r"(?<!\d)\d\d?:([0-5]\d)(?::([0-5]\d|60)(?:[.,](\d{1,6})\d*)?)?(?![\d:])", re.ASCII
)
# Names with several meanings, such as CST and IST, are left to the sensor's own time zone.
_OFFSET_HOURS = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), 0),
    "BST": 1,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}


def epoch_s(number: float) -> float:
    """Seconds, milliseconds, microseconds and nanoseconds are told apart by their size."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if 0 <= number < LATEST_TIME * per_second:
            return number / per_second
    raise Unreadable("is not a possible number of seconds since 1970", "time")


class Clock:
    """Reads each time by itself, helped only by when its record arrived."""

    def __init__(self, settings: Settings) -> None:
        self._zone = settings.timezone
        self._zones = {name.lower(): own.timezone for name, own in settings.sensors.items() if own.timezone}

    def time(
        self, stamp: Stamp, sensor: str | None, arrival: float, spelling: Spelling = USUAL_SPELLING
    ) -> float:
        """Epoch seconds. Raises `Unreadable`."""
        try:
            if not isinstance(stamp, str):
                return epoch_s(stamp)
            if len(stamp) > _LONGEST_STAMP:
                raise Unreadable("is too long")
            whole, fraction = stamp, 0.0
            if "." in stamp and not spelling.time_format:
                if (absolute := _absolute(stamp)) is not None:
                    return absolute
                before, _, digits = stamp.rpartition(".")
                if before[-3:-2] == ":" == before[-6:-5] and digits.isdecimal():
                    whole, fraction = before, float("." + digits[:6])
            zone = self._zones.get(sensor.lower(), self._zone) if self._zones and sensor else self._zone
            first, second = _SECONDS_MEANT[whole, spelling, zone, arrival // _HOUR_S]
        except Unreadable as problem:
            raise Unreadable(f"the time {quoted(stamp)} {problem}", "time") from None
        if first == second:
            return first + fraction
        return self._choose(first + fraction, second + fraction, sensor, arrival)

    def _choose(self, first: float, second: float, sensor: str | None, arrival: float) -> float:
        return second if second <= arrival + _FAST_CLOCK_S else first


class FileClock(Clock):
    """A file's date says nothing about the repeated hour, but its order does: the time steps back."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.in_repeated_hour: Memo[str | None, float] = Memo(lambda _sensor: 0.0)
        """Each sensor's last time that had two readings."""

    def _choose(self, first: float, second: float, sensor: str | None, arrival: float) -> float:
        stepped_back = _DISORDER_S < self.in_repeated_hour[sensor] - first < DAY_S
        self.in_repeated_hour[sensor] = second if stepped_back else first
        return second if stepped_back else first


def _absolute(stamp: str) -> float | None:
    """A time that needs no help: ISO 8601 with an offset, or a count from the epoch."""
    if stamp[4:5] == "-" and stamp[13:14] == ":":
        try:
            moment = datetime.fromisoformat(stamp)
        except ValueError:
            return None
        return moment.timestamp() if moment.tzinfo else None
    if (found := _EPOCH.fullmatch(stamp)) and not is_compact(stamp):
        return epoch_s(float(f"{found[1]}.{found[2] or 0}"))
    return None


def _second_meant(question: _Question) -> tuple[float, float]:
    """The earlier and the later meaning of a stamp, which differ only in the repeated hour."""
    stamp, spelling, zone, arrival_hour = question
    if spelling.time_format:
        return _meant(question)
    if (absolute := _absolute(stamp)) is not None:
        return absolute, absolute
    # Reading a date is slow, so it is done once for each quarter of an hour, within which no clock changes.
    seconds = 0.0
    if found := _PAST_THE_HOUR.search(stamp):
        quarter, minutes = divmod(int(found[1]), 15)
        stamp = stamp[: found.start(1)] + _QUARTERS[quarter] + stamp[found.end() :]
        seconds = 60 * minutes + (float(f"{found[2]}.{found[3] or 0}") if found[2] else 0)
    first, second = _QUARTERS_MEANT[stamp, spelling, zone, arrival_hour]
    return first + seconds, second + seconds


def _meant(question: _Question) -> tuple[float, float]:
    stamp, spelling, zone_name, arrival_hour = question
    time, zone = written(stamp, spelling), ZoneInfo(zone_name)
    try:
        moment = time.moment if time.has_year else _in_latest_year(time.moment, arrival_hour)
        moment = moment.replace(tzinfo=moment.tzinfo or _named_zone(time._replace(moment=moment), zone))
        first = moment.timestamp()
        return first, max(first, moment.replace(fold=1).timestamp())
    except (ValueError, OverflowError, OSError):
        raise Unreadable("is out of range") from None


def _in_latest_year(moment: datetime, arrival_hour: float) -> datetime:
    latest_s = (arrival_hour + 1) * _HOUR_S + MOST_AHEAD_S
    limit = datetime.fromtimestamp(latest_s, UTC).replace(tzinfo=moment.tzinfo)
    for year in range(limit.year, limit.year - 9, -1):
        try:
            if (dated := moment.replace(year=year)) <= limit:
                return dated
        except ValueError:  # 29 February
            continue
    raise ValueError(moment)


def _named_zone(time: Written, own: ZoneInfo) -> tzinfo:
    for fold in (0, 1):
        local = time.moment.replace(tzinfo=own, fold=fold)
        if local.tzname() == time.zone_name:
            return timezone(local.utcoffset() or timedelta())
    hours = _OFFSET_HOURS.get(time.zone_name)
    return own if hours is None else timezone(timedelta(hours=hours))


_SECONDS_MEANT = Memo(_second_meant)
_QUARTERS_MEANT = Memo(_meant)
