"""Gives each event its zone and tier, under a team's zones, assets, overrides and ignore rules."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from fnmatch import translate
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.networks import NO_MATCH, NetworkMap
from stream_app.fold.totals import ALL_ZONES, DEFAULT_ZONE, IMPORTANCES, TIERS, plain_name
from stream_app.read.event import SEVERITIES, Events
from stream_app.read.vocabulary import Vocabulary
from stream_app.settings import Settings
from stream_app.settings.zones import IgnoreRule

IGNORED_TIER = len(TIERS)
_NORMAL = IMPORTANCES.index("normal")


def _lookup(names: list[str | None], number_of: Callable[[str | None], int]) -> NDArray[np.int64]:
    return Vocabulary[str | None]().encode(names).numbers(number_of)


def wildcard(pattern: str) -> Callable[[str | None], bool]:
    """Matches whole texts in any letter case; `*` is the only special character."""
    match = re.compile(translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)), re.IGNORECASE).match
    return lambda text: text is not None and match(text) is not None


class Placement(NamedTuple):
    zone: NDArray[np.int64]
    """An index into `zone_names`."""
    zone_names: list[str]
    tier: NDArray[np.int64]
    """An index into `TIERS`, or `IGNORED_TIER`."""


def _end_of(expiry: date, timezone: ZoneInfo) -> float:
    """A plain date holds through its last second."""
    end = expiry if isinstance(expiry, datetime) else datetime.combine(expiry + timedelta(days=1), time())
    return end.replace(tzinfo=end.tzinfo or timezone).timestamp()


class _Ignore:
    def __init__(self, rule: IgnoreRule, timezone: ZoneInfo) -> None:
        self._rule = rule
        self._sources = NetworkMap((network, 0) for network in rule.src_ip)
        self._targets = NetworkMap((network, 0) for network in rule.dst_ip)
        self._signature = wildcard(rule.signature or "")
        self._sensor = wildcard(rule.sensor or "")
        self._until = _end_of(rule.expires, timezone) if rule.expires else np.inf

    def matches(self, events: Events) -> NDArray[np.bool_]:
        rule, found = self._rule, events.time < self._until
        if rule.signature and found.any():
            found &= events.signature.numbers(self._signature) > 0
        if rule.sensor and found.any():
            found &= _lookup(events.sensor, self._sensor) > 0
        if rule.dst_port and found.any():
            found &= events.dst_port.numbers(rule.dst_port.__contains__) > 0
        if rule.dst_ip and found.any():
            found &= self._targets.numbers(events.dst_ip) != NO_MATCH
        if rule.src_ip and found.any():
            found &= self._sources.numbers(events.src_ip) != NO_MATCH
        return found


class Placer:
    """Applies the settings to whole batches."""

    def __init__(self, settings: Settings) -> None:
        self._names = [*settings.zones, DEFAULT_ZONE]
        zones = list(enumerate(settings.zones.values()))
        self._networks = NetworkMap((network, i) for i, zone in zones for network in zone.networks)
        self._sensors = {sensor.lower(): i for i, zone in zones for sensor in zone.sensors}
        self._assets = NetworkMap(
            (network, IMPORTANCES.index(asset.importance))
            for asset in settings.assets
            for network in asset.networks
        )
        self._overrides = [(wildcard(o.signature), SEVERITIES.index(o.severity)) for o in settings.overrides]
        self._ignores = [_Ignore(rule, ZoneInfo(settings.timezone)) for rule in settings.ignore]
        self.publishes_all = settings.publishes_all

    def place(self, events: Events) -> Placement:
        tier = self._grades(events) * len(IMPORTANCES) + self._importances(events)
        for rule in self._ignores:
            tier[rule.matches(events)] = IGNORED_TIER
        return Placement(*self._zones(events), tier)

    def _zones(self, events: Events) -> tuple[NDArray[np.int64], list[str]]:
        zone, names = self._networks.numbers(events.dst_ip), self._names
        if self._networks.has_networks:
            outside = np.flatnonzero(zone == NO_MATCH)
            zone[outside] = self._networks.numbers(events.src_ip.take(outside))
        if self._sensors:
            by_sensor = _lookup(events.sensor, lambda name: self._sensors.get((name or "").lower(), NO_MATCH))
            zone = np.where(zone == NO_MATCH, by_sensor, zone)
        zone[zone == NO_MATCH] = len(names) - 1
        if any(events.zone):
            names = names.copy()
            own = _lookup(events.zone, lambda name: self._add_name(names, name))
            zone = np.where(own == NO_MATCH, zone, own)
        return zone, names

    def _add_name(self, names: list[str], name: str | None) -> int:
        # `all` is the sum of the other zones, so no event can claim it.
        if not name or (name == ALL_ZONES and self.publishes_all):
            return NO_MATCH
        names.append(plain_name(name))
        return len(names) - 1

    def _grades(self, events: Events) -> NDArray[np.int64]:
        if not self._overrides:
            return events.grade
        severity = events.signature.numbers(self._overridden_severity)
        return np.where(severity < 0, events.grade, events.grade - events.grade % len(SEVERITIES) + severity)

    def _overridden_severity(self, signature: str | None) -> int:
        return next((severity for matches, severity in self._overrides if matches(signature)), NO_MATCH)

    def _importances(self, events: Events) -> NDArray[np.int64] | int:
        if not self._assets.has_networks:
            return _NORMAL
        highest = np.maximum(self._assets.numbers(events.dst_ip), self._assets.numbers(events.src_ip))
        return np.where(highest == NO_MATCH, _NORMAL, highest)
