"""QRadar's Log Event Extended Format, versions 1 and 2."""

import re

from stream_app.read.event import Event
from stream_app.read.formats.cef import grade_of
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable

NAME = "leef"
START = r"(?:LEEF: ?[12](?:\.0)?|[12]\.0)\|"  # a relay can take `LEEF:` for the tag

_DELIMITER = re.compile(r"(?:0?x([\da-fA-F]{2,4})|([^|\w]?))\|")
_NEXT_KEY = re.compile(r" (?=\w+=)")


def _attributes(text: str) -> dict[str, str]:
    delimiter = "\t"
    if named := _DELIMITER.match(text):
        delimiter, text = chr(int(named[1], 16)) if named[1] else named[2] or "\t", text[named.end() :]
    if delimiter in text:
        pairs = text.split(delimiter)
    else:  # PAN-OS uses bars, and some relays turn tabs into spaces
        pairs = text.split("|") if text.count("|") > 2 else _NEXT_KEY.split(text)
    return {key.strip(): value.strip() for key, _, value in [pair.partition("=") for pair in reversed(pairs)]}


def read(text: str, origin: Origin) -> Event | None:
    header = text.split("|", 5)
    if len(header) < 6:
        raise Unreadable("the LEEF header has fewer than five parts; is it cut short?")
    event_id, get = header[4], _attributes(header[5]).get
    if not (get("src") and get("dst")):  # an event on one host, or about the device itself
        return None
    name = get("name") or event_id
    act = get("action") or get("act") or ""
    grade = grade_of(get("sev", ""), act, header[2], name, event_id, get("cat", ""))
    if grade is None:
        return None
    return origin.event(
        grade,
        get("src"),
        get("dst"),
        get("dstPort") or get("dpt"),
        get("proto"),
        name,
        stamp=_stamp(get("devTime"), get("devTimeFormat", "")),
        sensor=get("dvchost") or get("DeviceName"),
        count=get("cnt") or get("RepeatCount"),
    )


def _stamp(stamp: str | None, java_format: str) -> str | None:
    """Only an all-numeric date needs the format, to tell its day from its month."""
    if stamp and re.match(r"(dd.MM|MM.dd).yyyy", java_format):
        day, month = (stamp[:2], stamp[3:5]) if java_format[0] == "d" else (stamp[3:5], stamp[:2])
        return f"{stamp[6:10]}/{month}/{day}{stamp[10:]}"
    return stamp
