"""Zeek's notices, as JSON or as the rows under a `#fields` line. Its other logs hold no detections."""

import re
from typing import Any

from msgspec import Struct, field

from stream_app.read.event import Event, Severity
from stream_app.read.grades import detection
from stream_app.read.objects import Record, Scalar, as_text, shaped
from stream_app.read.origin import Origin
from stream_app.read.values import Memo

NAME = "zeek"
KEYS = {"ts"}

_SIGNS = ("note", "uid", "fuid", "uids", "_path", "id.orig_h", "peer", "fingerprint")
_ATTACK = re.compile(
    r"Scan::|Intel::|Signatures::|Heartbleed::|ATTACK::|Guessing|Bruteforc|Injection|Malware"
)
_HOUSEKEEPING = re.compile(r"CaptureLoss::|PacketFilter::|Weird::|Conn::")


def _severity(note: str) -> Severity:
    """Zeek rates nothing, so the kind of notice has to."""
    return "medium" if _ATTACK.search(note) else "info" if _HOUSEKEEPING.match(note) else "low"


_SEVERITIES = Memo(_severity)


class Notice(Struct):
    ts: float | str
    note: str
    orig_h: str | None = field(name="id.orig_h", default=None)
    resp_h: str | None = field(name="id.resp_h", default=None)
    resp_p: Scalar = field(name="id.resp_p", default=None)
    src: str | None = None
    dst: str | None = None
    p: Scalar = None
    proto: str | None = None
    dropped: bool | str | None = None
    system_name: str | None = field(name="_system_name", default=None)
    host: Any = None


def claims(record: Record) -> bool:
    return "ts" in record and not record.keys().isdisjoint(_SIGNS)


def read(record: Record, origin: Origin) -> Event | None:
    if "note" not in record:
        return None
    notice = shaped(record, Notice)
    return origin.event(
        detection(_SEVERITIES[notice.note], "denied" if notice.dropped in (True, "T") else "allowed"),
        notice.orig_h or notice.src,
        notice.resp_h or notice.dst,
        notice.resp_p or notice.p,
        notice.proto,
        notice.note,
        stamp=notice.ts,
        sensor=notice.system_name or as_text(notice.host),
    )
