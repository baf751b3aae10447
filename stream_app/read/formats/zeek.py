"""Zeek's notices, as JSON or as the rows under a `#fields` line. Its other logs hold no detections."""

import re

from stream_app.read.event import Event, Severity
from stream_app.read.grades import detection
from stream_app.read.origin import Origin
from stream_app.read.values import Memo, Record, Unreadable, nested, text_at

NAME = "zeek"

_KEYS = ("note", "uid", "fuid", "uids", "_path", "id.orig_h", "peer", "fingerprint")
_ATTACK = re.compile(
    r"Scan::|Intel::|Signatures::|Heartbleed::|ATTACK::|Guessing|Bruteforc|Injection|Malware"
)
_HOUSEKEEPING = re.compile(r"CaptureLoss::|PacketFilter::|Weird::|Conn::")


def _severity(note: str) -> Severity:
    """Zeek rates nothing, so the kind of notice has to."""
    return "medium" if _ATTACK.search(note) else "info" if _HOUSEKEEPING.match(note) else "low"


_SEVERITIES = Memo(_severity)


def claims(record: Record) -> bool:
    return "ts" in record and not record.keys().isdisjoint(_KEYS)


def read(record: Record, origin: Origin) -> Event | None:
    note = text_at(record, "note")
    if note is None:
        return None
    stamp = text_at(record, "ts")
    if stamp is None:
        raise Unreadable("the notice has no time in `ts`", "time")
    dropped = nested(record, "dropped") in (True, "T")
    return origin.event(
        detection(_SEVERITIES[note], "denied" if dropped else "allowed"),
        text_at(record, "id.orig_h", "id_orig_h", "src"),
        text_at(record, "id.resp_h", "id_resp_h", "dst"),
        text_at(record, "id.resp_p", "id_resp_p", "p"),
        text_at(record, "proto"),
        note,
        stamp=stamp,
        sensor=text_at(record, "_system_name", "host.name"),
    )
