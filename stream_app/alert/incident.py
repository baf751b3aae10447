"""The life of an incident: it opens, escalates and resolves, and each change is one record."""

import re
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec import Struct

from stream_app.alert.window import Window
from stream_app.records import SEVERITY_RANK, AlertKind, AlertRecord, AlertSeverity, AlertState

_THREATS = {"surge": 1, "forecast": 2, "threshold": 3}
# A summary quotes the logs, and must stay one line of plain text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Incident(Struct):
    id: str
    kind: AlertKind
    severity: AlertSeverity
    opened: str
    historic: bool
    calm: int = 0
    """Calm windows in a row."""


class Finding(NamedTuple):
    """A reason for an incident, in one window."""

    kind: AlertKind
    severity: AlertSeverity
    summary: str


def _gravity(subject: Incident | Finding) -> tuple[int, int]:
    return SEVERITY_RANK[subject.severity], _THREATS.get(subject.kind, 0)


class Reporter:
    """Moves one zone's or sensor's incident on by a window, and keeps the records of what changed."""

    def __init__(self, deployment: str, zone: str, window: Window, sensor: str | None = None) -> None:
        self._deployment, self._zone, self._window, self._sensor = deployment, zone, window, sensor
        self.records: list[AlertRecord] = []

    def report(self, incident: Incident | None, finding: Finding) -> Incident:
        """Open an incident, or escalate the open one; a finding that is no worse only keeps it open."""
        window = self._window
        if incident and incident.historic and not window.historic:
            # Nobody was paged for history, so what is still going on opens afresh.
            self.resolve(incident, "It is still going on, and continues as a live incident.")
            incident = None
        if incident is None:
            identity = self._id(finding.kind, "incident")
            incident = Incident(identity, finding.kind, finding.severity, window.end, window.historic)
            self._record(incident, "open", finding.summary)
        elif _gravity(finding) > _gravity(incident):
            incident.kind, incident.severity = finding.kind, finding.severity
            self._record(incident, "update", finding.summary)
        incident.calm = 0
        return incident

    def resolve(self, incident: Incident, summary: str) -> None:
        self._record(incident, "resolved", summary)

    def explain(self, **fields: Any) -> list[AlertRecord]:
        """The records, each with these fields set."""
        for record in self.records:
            for name, value in fields.items():
                setattr(record, name, value)
        return self.records

    def _id(self, kind: AlertKind, state: str) -> str:
        parts = (self._deployment, self._zone, self._sensor or "", kind, state, self._window.start)
        return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).hexdigest()

    def _record(self, incident: Incident, state: AlertState, summary: str) -> None:
        self.records.append(
            AlertRecord(
                id=self._id(incident.kind, state),
                incident=incident.id,
                state=state,
                kind=incident.kind,
                zone=self._zone,
                time=self._window.end,
                severity=incident.severity,
                summary=_CONTROL.sub(" ", summary),
                opened=incident.opened,
                historic=incident.historic,
                sensor=self._sensor,
            )
        )
