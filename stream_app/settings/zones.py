"""Where events count, and how much."""

from datetime import date, datetime
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from stream_app.settings.base import Listed, Section

Importance = Literal["low", "normal", "high", "critical"]
ALL_ZONES = "all"
NAME_LIMIT = 128
ZoneName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$", max_length=NAME_LIMIT)]
Network = Annotated[IPv4Network | IPv6Network, PlainValidator(lambda text: ip_network(str(text)))]


class ZoneSettings(Section):
    networks: Listed[Network] = []
    sensors: Listed[str] = []
    threshold: float | None = Field(default=None, allow_inf_nan=False)
    alerts: bool | None = None
    """Whether the zone raises alerts; by default every zone but `all` does."""


def unambiguous(zones: dict[str, ZoneSettings]) -> dict[str, ZoneSettings]:
    owners: dict[object, str] = {}
    for name, zone in zones.items():
        for member in (*zone.networks, *map(str.lower, zone.sensors)):
            if name == ALL_ZONES:
                raise ValueError(f'"{ALL_ZONES}" is the sum of the other zones; give this one another name')
            if owners.setdefault(member, name) != name:
                raise ValueError(f"{member} is in both {owners[member]} and {name}; keep it in one")
    return zones


class AssetSettings(Section):
    networks: Listed[Network] = Field(min_length=1)
    importance: Importance


class SeverityOverride(Section):
    signature: str
    severity: Literal["info", "low", "medium", "high", "critical"]


class IgnoreRule(Section):
    """Matches the events that meet all of its conditions."""

    src_ip: Listed[Network] = []
    dst_ip: Listed[Network] = []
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
