"""Suricata's EVE JSON. Only `alert` records are events: a `drop` repeats its packet's alert."""

from itertools import compress
from typing import Annotated, Any, Literal, get_args

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from stream_app.read import columns
from stream_app.read.clock import USUAL_SPELLING, Clock
from stream_app.read.event import Events
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.objects import Record, shaped
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable
from stream_app.read.vocabulary import Vocabularies

NAME = "suricata_eve"
KEYS = {"event_type"}

_Action = Literal["allowed", "blocked", "alert", "pass", "accept", "drop", "reject"]
_GRADES = {
    action: [detection(by_priority(str(priority)), VERDICTS[action]) for priority in range(256)]
    for action in get_args(_Action)
}


class Alert(Struct, gc=False):
    action: _Action = "allowed"
    signature: str | None = None
    severity: Annotated[int, Meta(ge=0, le=255)] = 0


class Verdict(Struct, gc=False):
    """What became of the packet, whereas `Alert.action` speaks for one rule."""

    action: _Action


class Host(Struct, gc=False):
    """What Filebeat and Logstash put in place of Suricata's own `host`."""

    name: str | None = None
    hostname: str | None = None


_NO_ALERT = Alert()


class EveRecord(Struct, gc=False):
    """Each further field slows the decoding of every record, as does an order other than Suricata's."""

    timestamp: str
    event_type: str
    src_ip: str | None = None
    dest_ip: str | None = None
    dest_port: Annotated[int, Meta(ge=0, le=65535)] | None = None
    proto: str | None = None
    alert: Alert | None = None
    verdict: Verdict | None = None
    host: str | Host | None = None


def claims(record: Record) -> bool:
    return "event_type" in record and "timestamp" in record


def read(record: Record, origin: Origin) -> EveRecord | None:
    """A record that was wrapped or loosely written, made ready for `read_batch`."""
    if record["event_type"] != "alert":
        return None
    if type(record.get("host")) is str:
        origin.sensor = record["host"] or origin.sensor
    alert = shaped(record, EveRecord)
    alert.host = alert.host or origin.sensor
    return alert


def read_batch(
    lines: NDArray[np.int64],
    records: list[EveRecord],
    arrival: NDArray[np.float64],
    clock: Clock,
    known: Vocabularies,
) -> tuple[Events, columns.Faults]:
    """An event for each alert, and those that must be left out."""
    is_alert = [record.event_type == "alert" for record in records]
    if not all(is_alert):
        lines, records = lines[np.frombuffer(bytes(is_alert), bool)], list(compress(records, is_alert))
    faults: columns.Faults = {}
    alerts: list[Any] = [record.alert for record in records]
    if not all(alerts):
        faults = {row: Unreadable("the EVE alert has no `alert`") for row, a in enumerate(alerts) if not a}
        alerts = [alert or _NO_ALERT for alert in alerts]
    grades = [_GRADES[(r.verdict or a).action][a.severity] for r, a in zip(records, alerts, strict=True)]
    sensors = _sensors([record.host for record in records])
    stamps = [record.timestamp for record in records]
    sources, targets, ports = known.src_ip.codes, known.dst_ip.codes, known.dst_port.codes
    signatures = known.signature.codes
    events = Events(
        lines,
        columns.times(stamps, sensors, arrival[lines], clock, USUAL_SPELLING, faults),
        np.frombuffer(bytes(grades), np.uint8).astype(np.int64),
        np.ones(len(records), np.int64),
        known.src_ip.column([sources[record.src_ip] for record in records]),
        known.dst_ip.column([targets[record.dest_ip] for record in records]),
        known.dst_port.column([ports[record.dest_port] for record in records]),
        [record.proto for record in records],
        known.signature.column([signatures[alert.signature] for alert in alerts]),
        sensors,
        [None] * len(records),
    )
    return events, faults


def _sensors(hosts: list[Any]) -> list[str | None]:
    if not hosts or (type(hosts[0]) is not Host and hosts[0] != "" and hosts.count(hosts[0]) == len(hosts)):
        return hosts
    return [((host.name or host.hostname) if type(host) is Host else host) or None for host in hosts]
