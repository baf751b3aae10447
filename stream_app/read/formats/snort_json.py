"""Snort 3's `alert_json`, with its default fields or any others."""

from typing import Any

from msgspec import Struct

from stream_app.read.event import Event
from stream_app.read.formats.fast_alert import endpoint, plain_stamp
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.objects import Record, Scalar, as_text, shaped
from stream_app.read.origin import Origin
from stream_app.read.values import PROTOCOLS, WITH_PORTS

NAME = "snort_json"
KEYS = {"src_ap", "src_addr", "pkt_num"}


class Alert(Struct):
    seconds: Scalar = None
    timestamp: str = ""
    proto: str | None = None
    src_ap: str = ""
    dst_ap: str = ""
    src_addr: str | None = None
    dst_addr: str | None = None
    dst_port: Scalar = None
    action: str | None = None
    priority: Scalar = None
    msg: str | None = None
    rule: str | None = None
    sid: Scalar = None
    host: Any = None


def claims(record: Record) -> bool:
    return (type(record.get("rule")) is str or "sid" in record) and not KEYS.isdisjoint(record)


def read(record: Record, origin: Origin) -> Event:
    alert = shaped(record, Alert)
    # These always end in a port, which is 0 where the protocol has none.
    (source, _), (target, port) = endpoint(alert.src_ap, "tcp"), endpoint(alert.dst_ap, "tcp")
    has_ports = alert.proto is None or PROTOCOLS[alert.proto] in WITH_PORTS
    return origin.event(
        detection(by_priority(alert.priority), VERDICTS[alert.action]),
        alert.src_addr or source,
        alert.dst_addr or target,
        alert.dst_port or (port if has_ports else None),
        alert.proto,
        alert.msg or alert.rule or as_text(alert.sid),
        stamp=alert.seconds or plain_stamp(alert.timestamp),
        sensor=as_text(alert.host),
    )
