"""Wazuh's alerts, as in `alerts.json`."""

from bisect import bisect

from stream_app.read.event import SEVERITIES, Event
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Record, text_at, whole_number

NAME = "wazuh"

_FIRST_LEVELS = (4, 7, 12, 15)  # of low, medium, high and critical


def claims(record: Record) -> bool:
    rule = record.get("rule")
    return "manager" in record or (type(rule) is dict and "level" in rule and "agent" in record)


def read(record: Record, origin: Origin) -> Event | None:
    level = text_at(record, "rule.level")
    if level is None:  # the archives also hold lines that matched no rule
        return None
    data = record["data"] if type(record.get("data")) is dict else {}
    severity = SEVERITIES[bisect(_FIRST_LEVELS, whole_number("rule level", level, 0, 16))]
    # Wazuh gives all of Suricata's alerts the same level.
    if priority := text_at(data, "alert.severity"):
        severity = max(severity, by_priority(priority), key=SEVERITIES.index)
    source = text_at(data, "srcip", "src_ip", "win.eventdata.ipAddress")
    if severity == "info" and not source:  # Wazuh's levels to 3 are for successful and authorised events
        return None
    port = text_at(data, "dstport", "dest_port")
    return origin.event(
        detection(severity, VERDICTS[text_at(data, "action", "alert.action")]),
        source,
        text_at(data, "dstip", "dest_ip") or text_at(record, "agent.ip"),
        port if port and port.isdecimal() else None,
        text_at(data, "proto") or (port and text_at(data, "protocol")),  # web logs put their method here
        text_at(record, "rule.description", "rule.id"),
        stamp=text_at(record, "timestamp", "@timestamp"),
        sensor=text_at(record, "agent.name", "manager.name"),
    )
