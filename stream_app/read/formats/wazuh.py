"""Wazuh's alerts, as in `alerts.json`."""

from bisect import bisect
from typing import Any

from msgspec import Struct

from stream_app.read.event import SEVERITIES, Event
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.objects import Record, Scalar, as_text, nested, shaped
from stream_app.read.origin import Origin

NAME = "wazuh"
KEYS = {"rule", "manager"}

_FIRST_LEVELS = (4, 7, 12, 15)  # of low, medium, high and critical


class Rule(Struct):
    level: int
    description: str | None = None
    id: Scalar = None


class Machine(Struct, frozen=True):
    name: str | None = None
    ip: str | None = None


class Alert(Struct):
    timestamp: str | None = None
    rule: Rule | None = None
    agent: Machine = Machine()
    manager: Machine = Machine()
    data: dict[str, Any] = {}
    """Whatever the rule's decoder found."""


def claims(record: Record) -> bool:
    rule = record.get("rule")
    if type(rule) is dict:
        return "level" in rule and ("agent" in record or "manager" in record)
    return "manager" in record and "full_log" in record


def read(record: Record, origin: Origin) -> Event | None:
    alert = shaped(record, Alert)
    if alert.rule is None:  # the archives also hold lines that matched no rule
        return None
    get = alert.data.get
    severity, action = SEVERITIES[bisect(_FIRST_LEVELS, alert.rule.level)], get("action")
    # Wazuh gives all of Suricata's alerts the same level.
    if type(suricata := get("alert")) is dict:
        severity = max(severity, by_priority(as_text(suricata.get("severity"))), key=SEVERITIES.index)
        action = suricata.get("action")
    source = as_text(get("srcip") or get("src_ip") or nested(alert.data, "win.eventdata.ipAddress"))
    if severity == "info" and not source:  # the levels to 3 are for successful and authorised events
        return None
    port = as_text(get("dstport") or get("dest_port"))
    return origin.event(
        detection(severity, VERDICTS[as_text(action)]),
        source,
        as_text(get("dstip") or get("dest_ip")) or alert.agent.ip,
        port if port and port.isdecimal() else None,
        as_text(get("proto") or (port and get("protocol"))),  # web logs put their method in the second
        alert.rule.description or as_text(alert.rule.id),
        stamp=alert.timestamp or as_text(record.get("@timestamp")),
        sensor=alert.agent.name or alert.manager.name,
    )
