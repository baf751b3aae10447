"""Snort 3's `alert_json`, with its default fields or any others."""

from stream_app.read.event import Event
from stream_app.read.formats.fast_alert import endpoint, iso_order
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.origin import Origin
from stream_app.read.values import PROTOCOLS, WITH_PORTS, Record, text_at

NAME = "snort_json"


def claims(record: Record) -> bool:
    names_rule = type(record.get("rule")) is str or "sid" in record
    return names_rule and ("src_ap" in record or "src_addr" in record or "pkt_num" in record)


def read(record: Record, origin: Origin) -> Event:
    protocol = text_at(record, "proto")
    # These always end in a port, which is 0 where the protocol has none.
    source, _ = endpoint(text_at(record, "src_ap") or "", "tcp")
    target, port = endpoint(text_at(record, "dst_ap") or "", "tcp")
    has_ports = protocol is None or PROTOCOLS[protocol] in WITH_PORTS
    return origin.event(
        detection(by_priority(text_at(record, "priority")), VERDICTS[text_at(record, "action")]),
        text_at(record, "src_addr") or source,
        text_at(record, "dst_addr") or target,
        text_at(record, "dst_port") or (port if has_ports else None),
        protocol,
        text_at(record, "msg", "rule", "sid"),
        stamp=text_at(record, "seconds") or iso_order(text_at(record, "timestamp") or ""),
        sensor=text_at(record, "host", "host.name"),
    )
