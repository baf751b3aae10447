"""The answers of the JSON API."""

from collections import Counter
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec

from stream_app.fold.totals import ALL_ZONES
from stream_app.records import SEVERITY_RANK
from stream_app.times import iso
from stream_app.web.dashboard.store import Store
from stream_app.web.dashboard.zones import Zone
from stream_app.web.incidents import Incident

Item = TypeVar("Item")
Json = dict[str, Any]

ZONE_INCIDENT_LIMIT = 100


class Query(msgspec.Struct, forbid_unknown_fields=True):
    """Which part of a list is wanted."""

    search: str = ""
    offset: Annotated[int, msgspec.Meta(ge=0)] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50

    def matches(self, *texts: str) -> bool:
        return not self.search or self.search.casefold() in "\n".join(texts).casefold()

    def page(self, items: list[Item], describe: Callable[[Item], object]) -> Json:
        return {"total": len(items), "items": list(map(describe, items[self.offset :][: self.limit]))}


def status(store: Store) -> Json:
    """Whether the data is fresh, and counts. Those of zones leave out `all`, which repeats the others."""
    freshness, now = store.freshness, store.clock()
    newest_s = freshness.newest_end_s
    zones = [zone for name, zone in store.zones.by_name.items() if name != ALL_ZONES]
    current = [zone.latest for zone in zones if not freshness.is_behind(zone.track.end_s)]
    threats = [incident for incident in store.incidents.open.values() if incident.is_threat]
    warned = {incident.zone for incident in threats if incident.kind == "forecast"}
    troubled = _sensor_incidents(store)
    return {
        "name": store.name,
        "state": freshness.state(now),
        "broker_problem": freshness.broker_problem,
        "window_end": None if newest_s is None else iso(newest_s),
        "age_s": None if newest_s is None else round(now - newest_s),
        "window_s": freshness.window_s,
        "unreadable": store.unreadable,
        "zones": len(zones),
        "zones_behind": len(zones) - len(current),
        "zones_missing": sum(latest.missing for latest in current),
        "levels": Counter(latest.level for latest in current if not latest.missing),
        "at_threshold": sum(latest.is_at_threshold for latest in current),
        "heading_for_threshold": sum(
            latest.is_heading_for_threshold(warned=latest.zone in warned) for latest in current
        ),
        "open_threats": Counter(incident.severity for incident in threats),
        "sensors": len(store.sensors.events.keys() | troubled),
        "sensors_troubled": len(troubled),
    }


def zone_list(store: Store, query: Query) -> Json:
    """The zones, worst first: by their gravest open threat, then by their value over their threshold."""
    gravest = {one.zone: one for one in reversed(_open_incidents(store)) if one.is_threat}

    def badness(zone: Zone) -> tuple[int, float, str]:
        latest, incident = zone.latest, gravest.get(zone.latest.zone)
        rank = SEVERITY_RANK[incident.severity] if incident else 0
        return -rank, -latest.situation / max(latest.threshold, 1), latest.zone

    def describe(zone: Zone) -> Json:
        incident = gravest.get(zone.latest.zone)
        return msgspec.structs.asdict(zone.latest) | {
            "behind": store.freshness.is_behind(zone.track.end_s),
            "incident": incident and {"kind": incident.kind, "severity": incident.severity},
            "trend": zone.trend(),
        }

    found = [zone for name, zone in store.zones.by_name.items() if query.matches(name)]
    return query.page(sorted(found, key=badness), describe)


def zone_detail(store: Store, name: str) -> Json | None:
    """One zone's latest record, history, accuracy and incidents."""
    zone = store.zones.by_name.get(name)
    if zone is None:
        return None
    return zone.detail() | {
        "behind": store.freshness.is_behind(zone.track.end_s),
        "incidents": store.incidents.of_zone(name)[:ZONE_INCIDENT_LIMIT],
    }


def incident_list(store: Store, query: Query) -> Json:
    """The open incidents, gravest first."""
    found = [one for one in _open_incidents(store) if query.matches(one.zone, one.sensor or "", one.summary)]
    return query.page(found, lambda incident: incident)


def sensor_list(store: Store, query: Query) -> Json:
    """The sensors, those with an open incident first."""
    troubled = _sensor_incidents(store)

    def describe(sensor: str) -> Json:
        incident, heard_s = troubled.get(sensor), store.sensors.last_heard_s(sensor)
        trend = store.sensors.trend(sensor, store.freshness.newest_end_s or 0, store.freshness.window_s)
        return {
            "sensor": sensor,
            "health": incident.kind if incident else "ok" if any(trend) else "quiet",
            "summary": incident and incident.summary,
            "last_heard": None if heard_s is None else iso(heard_s),
            "trend": trend,
        }

    found = filter(query.matches, store.sensors.events.keys() | troubled)
    return query.page(sorted(found, key=lambda sensor: (sensor not in troubled, sensor)), describe)


def _open_incidents(store: Store) -> list[Incident]:
    incidents = store.incidents.open.values()
    return sorted(incidents, key=lambda one: (SEVERITY_RANK[one.severity], one.opened), reverse=True)


def _sensor_incidents(store: Store) -> dict[str, Incident]:
    return {one.sensor: one for one in store.incidents.open.values() if one.sensor and not one.is_threat}
