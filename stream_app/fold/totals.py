"""The totals of a window. They merge exactly and in any order, up to `CONTRIBUTOR_LIMIT` distinct keys."""

import re
from collections.abc import Iterable
from operator import itemgetter
from typing import TypeVar, get_args

from msgspec import Struct

from stream_app.read.event import GRADES, Grade
from stream_app.settings import zones as zone_settings
from stream_app.settings.zones import Importance

ALL_ZONES = zone_settings.ALL_ZONES
DEFAULT_ZONE = "default"
CONTRIBUTOR_LIMIT = 256
CONTRIBUTOR_LISTS = ("sources", "targets", "ports", "signatures")
SENSOR_LIMIT = 1000
UNNAMED_SENSOR = "unnamed"
OTHER_SENSORS = "other"

IMPORTANCES: tuple[Importance, ...] = get_args(Importance)
# A tier is a grade of event on an asset of some importance. Stored totals hold the index.
TIERS: tuple[tuple[Grade, Importance], ...] = tuple((g, i) for g in GRADES for i in IMPORTANCES)

Key = TypeVar("Key")
_CONTROL = re.compile(r"[\x00-\x1f]")


def is_ordinary(grade: Grade) -> bool:
    """Allowed traffic, which is counted but adds no risk and has no contributors."""
    return grade.kind == "firewall" and grade.action == "allowed" and grade.severity in ("info", "low")


def plain_name(text: str) -> str:
    """A zone's or sensor's name from a log, made short and printable so that no record can grow too large."""
    return _CONTROL.sub(" ", text.encode()[: zone_settings.NAME_LIMIT].decode(errors="ignore"))


def add_counts(into: dict[Key, int], more: Iterable[tuple[Key, int]]) -> None:
    for key, count in more:
        into[key] = into.get(key, 0) + count


class TierTotals(Struct, array_like=True):
    events: int = 0
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    ports: dict[int, int] = {}
    signatures: dict[str, int] = {}
    approximate: bool = False

    def merge(self, other: "TierTotals") -> None:
        self.events += other.events
        self.approximate |= other.approximate
        add_counts(self.sources, other.sources.items())
        add_counts(self.targets, other.targets.items())
        add_counts(self.ports, other.ports.items())
        add_counts(self.signatures, other.signatures.items())
        self.trim(above=8 * CONTRIBUTOR_LIMIT)

    def trim(self, above: int = CONTRIBUTOR_LIMIT) -> None:
        """Keep only the most frequent keys of each list that has grown past `above`."""
        for name in CONTRIBUTOR_LISTS:
            counts = getattr(self, name)
            if len(counts) > above:
                setattr(self, name, dict(sorted(counts.items(), key=itemgetter(1))[-CONTRIBUTOR_LIMIT:]))
                self.approximate = True


class ZoneTotals(Struct, array_like=True):
    tiers: dict[int, TierTotals] = {}
    """By index into `TIERS`."""
    sensors: dict[str, int] = {}
    ignored: int = 0
    late: int = 0

    @property
    def events(self) -> int:
        return sum(tier.events for tier in self.tiers.values())

    def merge(self, other: "ZoneTotals") -> None:
        for index, tier in other.tiers.items():
            self.tiers.setdefault(index, TierTotals()).merge(tier)
        add_counts(self.sensors, ((bounded_sensor(self.sensors, s), n) for s, n in other.sensors.items()))
        self.ignored += other.ignored
        self.late += other.late


class SensorTotals(Struct, array_like=True):
    events: int = 0
    """Counted in this window, in any zone; those that an ignore rule matched are included."""
    zone: str = DEFAULT_ZONE
    """One zone that the sensor reported on: the first by name."""
    late: int = 0
    """Arrived after their window had closed. Like `ahead`, this counts by the window of arrival."""
    ahead: int = 0
    """Arrived dated well after the time of arrival, whether they were counted or rejected."""
    clock_offset_s: int = 0
    """Event time less time of arrival, of the latest late or ahead event."""

    def merge(self, other: "SensorTotals") -> None:
        self.zone = min(self.zone, other.zone)
        self.events += other.events
        self.late += other.late
        self.ahead += other.ahead
        self.clock_offset_s = other.clock_offset_s or self.clock_offset_s


class WindowTotals(Struct, array_like=True):
    zones: dict[str, ZoneTotals] = {}
    sensors: dict[str, SensorTotals] = {}
    """Every sensor of the deployment that was heard, even where `zones` is one partition's share."""

    def merge(self, other: "WindowTotals") -> None:
        """Add `other`, which must not be used afterwards."""
        for name, zone in other.zones.items():
            if self.zones.setdefault(name, zone) is not zone:
                self.zones[name].merge(zone)
        for name, sensor in other.sensors.items():
            mine = self.sensors.setdefault(bounded_sensor(self.sensors, name), sensor)
            if mine is not sensor:
                mine.merge(sensor)


def bounded_sensor(known: dict[str, Key], name: str) -> str:
    return name if name in known or len(known) < SENSOR_LIMIT else OTHER_SENSORS
