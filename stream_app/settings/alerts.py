"""When alerts open and resolve, and when they are muted."""

from datetime import datetime, time
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from stream_app.settings.base import Listed, Section, TimeZoneName

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_FULL_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def _weekday(value: object) -> object:
    name = str(value).lower()
    return name[:3] if name in _FULL_NAMES else name


def _moment(value: object) -> object:
    if isinstance(value, datetime | time):
        return value
    text = str(value)
    try:
        if ":" in text[:3]:
            return time() if text == "24:00" else time.fromisoformat(text.zfill(5))
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f'"{value}" is not a time; write "02:00" or "2026-03-01 02:00"') from None


Moment = Annotated[datetime | time, BeforeValidator(_moment)]


class Maintenance(Section):
    """One span between two dates, or a recurring one between two times of day."""

    start: Moment
    end: Moment
    days: Listed[Annotated[Weekday, BeforeValidator(_weekday)]] = []
    """The days on which a recurring span starts; by default, every day."""
    zones: Listed[str] = []
    """By default, every zone."""
    timezone: TimeZoneName | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _is_one_kind_of_span(self) -> Self:
        start, end = self.start, self.end
        if isinstance(start, time) and isinstance(end, time):
            if start.tzinfo or end.tzinfo:
                raise ValueError("write times of day without an offset, and set timezone instead")
        elif isinstance(start, time) or isinstance(end, time):
            raise ValueError("give start and end both as times of day, or both with a date")
        elif self.days:
            raise ValueError('days needs start and end as times of day, such as "02:00"')
        elif (start.tzinfo is None) != (end.tzinfo is None):
            raise ValueError("give an offset with both start and end, or with neither")
        elif end <= start:
            raise ValueError("end must be after start")
        return self


class AlertSettings(Section):
    threshold: float = Field(default=80, allow_inf_nan=False)
    probability: float = Field(default=0.6, gt=0, le=1)
    """Of a breach within the horizon, at which a `forecast` alert opens."""
    surge_factor: float = Field(default=3, gt=1)
    """How many times its usual peak a zone's activity must be for a `surge`."""
    new_signatures: bool = True
    """Whether signatures new to a zone can open a `surge` by themselves."""
    resolve_after: int = Field(default=6, ge=1)
    """Calm windows in a row."""
    silent_after: int = Field(default=3, ge=1)
    """The fewest windows without an event that make a steady sensor silent."""
    maintenance: list[Maintenance] = []
