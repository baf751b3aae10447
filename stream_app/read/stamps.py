"""The ways in which a date and time are spelled."""

import re
from datetime import UTC, datetime, timedelta, timezone
from typing import Literal, NamedTuple

from stream_app.read.values import Unreadable

DateOrder = Literal["dmy", "mdy", "ymd"]
LEAP_YEAR = 2000
"""Stands in for a missing year, so that 29 February can be held."""

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {name[:n]: i for i, name in enumerate(MONTH_NAMES, 1) for n in (3, 4, 9)}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_DATE_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|\b(?:at|of)\b|t$|([^\W\d]+)")
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d)(\d\d)(\d\d)?)?(Z?)")
TIME_OF_DAY = re.compile(r"(?<!\d)(\d\d?):(\d\d)(?!\d)")
_AFTER_TIME = re.compile(
    r" ?(?:(?P<half>[ap])\.?m\b\.?)? ?(?P<year>\d{4})? ?(?P<name>[a-z]{1,5})? ?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: (?P<late_year>\d{4})| [a-z]{3,5}| \(.*\))?",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?)[/-](\d\d?)[/-]\d\d")


class Spelling(NamedTuple):
    """What a layout, or a whole file, settles about its times."""

    date_order: DateOrder | None = None
    time_format: str | None = None


class Written(NamedTuple):
    """A time as far as its text gives it."""

    moment: datetime
    has_year: bool = True
    zone_name: str = ""
    """An abbreviation, such as `EDT`."""


def written(stamp: str, spelling: Spelling) -> Written:
    """Read a stamp; without a `time_format`, one whose seconds have been taken out."""
    try:
        if spelling.time_format:
            return _by_format(stamp, spelling.time_format)
        if compact := _COMPACT.fullmatch(stamp):
            year, month, day, hour, minute, second = (int(part or 0) for part in compact.groups()[:6])
            return Written(
                datetime(year, month, day, hour, minute, second, tzinfo=UTC if compact[7] else None)
            )
        return _by_parts(" ".join(stamp.split()), spelling.date_order)
    except (ValueError, KeyError, OverflowError):
        expected = (
            f"does not fit {spelling.time_format!r}" if spelling.time_format else "is not a date and time"
        )
        raise Unreadable(expected, "time") from None


def is_compact(stamp: str) -> bool:
    """Whether digits spell a date, as in `20260301100000`, rather than count from the epoch."""
    return len(stamp) in (8, 12, 14) and stamp.startswith("20") and stamp.isdecimal()


def day_and_month(stamp: str) -> tuple[int, int] | None:
    """The first two numbers of a date whose spelling does not say which is which."""
    found = _NUMERIC_DATE.match(stamp)
    return (int(found[1]), int(found[2])) if found else None


def _by_format(stamp: str, time_format: str) -> Written:
    if re.search("%[YyGcx]", time_format):
        return Written(datetime.strptime(stamp, time_format))
    return Written(datetime.strptime(f"{LEAP_YEAR} {stamp}", f"%Y {time_format}"), has_year=False)


def _by_parts(stamp: str, order: DateOrder | None) -> Written:
    clock = TIME_OF_DAY.search(stamp)
    after = _AFTER_TIME.fullmatch(stamp[clock.end() :] if clock else "")
    if not after:
        raise ValueError(stamp)
    year, month, day = _date(stamp[: clock.start()] if clock else stamp, order)
    year = year or after["year"] or after["late_year"]
    hour, minute = (int(clock[1]), int(clock[2])) if clock else (0, 0)
    if after["half"] and hour <= 12:
        hour = hour % 12 + (12 if after["half"] in "pP" else 0)
    offset = None
    if after["sign"]:
        size = timedelta(hours=int(after["hours"]), minutes=int(after["minutes"] or 0))
        offset = timezone(size if after["sign"] == "+" else -size)
    if not (year or clock):
        raise ValueError(stamp)
    moment = datetime(_full_year(year), month, day, hour, minute, tzinfo=offset)
    return Written(moment, bool(year), (after["name"] or "").upper())


def _full_year(year: str | None) -> int:
    if year and len(year) not in (2, 4):
        raise ValueError(year)
    return int(year) + (2000 if len(year) == 2 else 0) if year else LEAP_YEAR


def _date(text: str, order: DateOrder | None) -> tuple[str | None, int, int]:
    """The year as written, the month and the day."""
    parts = _DATE_PART.findall(_WEEKDAY.sub("", text).lower())
    numbers = [number for number, _ in parts if number]
    if names := [name for _, name in parts if name]:
        (name,) = names
        if len(numbers) == 1:
            return None, _MONTHS[name], int(numbers[0])
        day, year = numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
        return year, _MONTHS[name], int(day)
    first, second, third = numbers
    if len(first) == 4 or order == "ymd":
        return first, int(second), int(third)
    # Dates with dots are written day first everywhere.
    order = order or ("dmy" if "." in text or int(first) == int(second) else None)
    if order is None:
        raise Unreadable(
            'could have the day or the month first; set date_order = "dmy" or "mdy" in a layout', "time"
        )
    return (third, int(second), int(first)) if order == "dmy" else (third, int(first), int(second))
