"""Where events count, and how much."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from pydantic import Field, IPvAnyNetwork, model_validator

from stream_app.settings.base import Listed, Section

Importance = Literal["low", "normal", "high", "critical"]
ZONE_NAME_LIMIT = 128
ZoneName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=ZONE_NAME_LIMIT)]


class ZoneSettings(Section):
    networks: Listed[IPvAnyNetwork] = []
    sensors: Listed[str] = []
    threshold: float | None = None
    alerts: bool | None = None
    """Whether the zone raises alerts; by default every zone but `all` does."""


class AssetSettings(Section):
    networks: Listed[IPvAnyNetwork] = Field(min_length=1)
    importance: Importance


class SeverityOverride(Section):
    signature: str
    severity: Literal["info", "low", "medium", "high", "critical"]


class IgnoreRule(Section):
    """Matches the events that meet all of its conditions."""

    src_ip: Listed[IPvAnyNetwork] = []
    dst_ip: Listed[IPvAnyNetwork] = []
    dst_port: Listed[int] = []
    signature: str | None = None
    sensor: str | None = None
    expires: date | datetime | None = None
    reason: str = ""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not (self.src_ip or self.dst_ip or self.dst_port or self.signature or self.sensor):
            raise ValueError(
                "this rule would ignore everything; give src_ip, dst_ip, dst_port, signature or sensor"
            )
        return self
