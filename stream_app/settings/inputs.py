"""How each sensor's lines are read."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from stream_app.settings.base import Listed, Section, TimeZoneName

Defaultable = Literal["kind", "action", "severity", "dst_ip", "protocol", "signature", "sensor", "zone"]


def _usable_format(time_format: str) -> str:
    try:
        sample = datetime(2026, 3, 1, tzinfo=UTC)
        if datetime.strptime(sample.strftime(time_format), time_format).month == sample.month:
            return time_format
    except Exception:  # strptime has several kinds of error for a bad pattern
        pass
    raise ValueError(
        f'"{time_format}" is not a strptime pattern for a date and time, such as "%d/%m/%Y %H:%M"; '
        "ISO 8601 and epoch numbers need none"
    )


class SensorSettings(Section):
    timezone: TimeZoneName | None = None


class LayoutSettings(Section):
    """A team's own JSON fields or CSV columns. A field that is not set keeps its native name."""

    time: Listed[str] = Field(default=["time"], min_length=1)
    """Several are joined, for a date and a time that stand apart."""
    kind: str | None = None
    action: str | None = None
    severity: str | None = None
    src_ip: str | None = None
    dst_ip: str | None = None
    dst_port: str | None = None
    protocol: str | None = None
    signature: str | None = None
    sensor: str | None = None
    zone: str | None = None
    count: str | None = None
    value: str | None = None
    """The column of a series."""

    time_format: Annotated[str, AfterValidator(_usable_format)] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    severities: dict[str, Literal["info", "low", "medium", "high", "critical"]] = {}
    actions: dict[str, Literal["allowed", "denied"]] = {}
    defaults: dict[Defaultable, str] = {}
    """Values for the fields that a record lacks."""
