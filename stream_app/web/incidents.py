"""Gathers alert records into incidents."""

from collections import OrderedDict
from itertools import chain

import msgspec

from stream_app.records import AlertKind, AlertRecord, AlertSeverity, AlertState, is_threat
from stream_app.times import epoch_s

STEP_LIMIT = 20

decode_alert = msgspec.json.Decoder(AlertRecord).decode


class Step(msgspec.Struct, gc=False):
    """One record of an incident, in brief."""

    id: str
    time: str
    state: AlertState
    kind: AlertKind
    severity: AlertSeverity
    summary: str


class Incident(msgspec.Struct, kw_only=True):
    """An incident as it stands. `kind`, `severity` and `summary` are those from before it resolved."""

    incident: str
    zone: str
    sensor: str | None
    opened: str
    resolved: str | None = None
    kind: AlertKind
    severity: AlertSeverity
    summary: str
    steps: list[Step]
    record: msgspec.Raw
    """The whole record that `summary` is from."""

    @property
    def is_threat(self) -> bool:
        return is_threat(self.kind)

    def has_seen(self, record: AlertRecord) -> bool:
        """Records of an incident come in order, so an earlier one is a repeat too."""
        earlier = epoch_s(record.time) < epoch_s(self.steps[-1].time)
        return earlier or any(step.id == record.id for step in self.steps)


class Incidents:
    """At most `limit` open incidents and as many resolved ones; the longest unchanged give way."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.open: OrderedDict[str, Incident] = OrderedDict()
        self._resolved: OrderedDict[str, Incident] = OrderedDict()
        self._by_zone: dict[str, dict[str, Incident]] = {}

    def add(self, record: AlertRecord) -> None:
        """Apply one record, or nothing for a repeat. ValueError if its times cannot be read."""
        if epoch_s(record.time) < epoch_s(record.opened):
            raise ValueError("the record is older than its incident")
        known = self.open.get(record.incident) or self._resolved.get(record.incident)
        if known and known.has_seen(record):
            return
        if known:
            self._forget(known)
        incident = _advanced(known, record)
        group = self._resolved if incident.resolved else self.open
        group[incident.incident] = incident
        self._by_zone.setdefault(incident.zone, {})[incident.incident] = incident
        if len(group) > self._limit:
            self._forget(next(iter(group.values())))

    def of_zone(self, zone: str) -> list[Incident]:
        """Open ones first, then the latest first."""
        found = self._by_zone.get(zone, {}).values()
        return sorted(found, key=lambda one: (one.resolved is None, one.opened), reverse=True)

    def of_sensors(self) -> list[Incident]:
        """The health incidents, the latest first."""
        found = (one for one in chain(self.open.values(), self._resolved.values()) if not one.is_threat)
        return sorted(found, key=lambda one: one.opened, reverse=True)

    def _forget(self, incident: Incident) -> None:
        del (self._resolved if incident.resolved else self.open)[incident.incident]
        del self._by_zone[incident.zone][incident.incident]
        if not self._by_zone[incident.zone]:
            del self._by_zone[incident.zone]


def _advanced(known: Incident | None, record: AlertRecord) -> Incident:
    step = Step(record.id, record.time, record.state, record.kind, record.severity, record.summary)
    steps = [*(known.steps if known else ()), step]
    if len(steps) > STEP_LIMIT:
        del steps[1]
    resolved = record.time if record.state == "resolved" else None
    if known and resolved:
        return msgspec.structs.replace(known, resolved=resolved, steps=steps)
    return Incident(
        incident=record.incident,
        zone=record.zone,
        sensor=record.sensor,
        opened=record.opened,
        resolved=resolved,
        kind=record.kind,
        severity=record.severity,
        summary=record.summary,
        steps=steps,
        record=msgspec.Raw(msgspec.json.encode(record)),
    )
