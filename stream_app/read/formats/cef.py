"""ArcSight's Common Event Format."""

import re

from stream_app.read.event import SEVERITIES, Event, Severity
from stream_app.read.formats import panos
from stream_app.read.grades import VERDICTS, by_word, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Memo, Unreadable

NAME = "cef"
START = r"(?:CEF: ?\d[.\d]{0,2}|[01])\|"  # a relay can take `CEF:` for the tag

_HEADER = re.compile(r"[^|]*\|" + r"([^|\\]*(?:\\.[^|\\]*)*)\|" * 6)
# A value runs up to the next key; it can hold spaces, and often holds an unescaped `=`.
_KEY = re.compile(r" ([^ =\\]+)=")
_THREAT = re.compile(
    r"(?<![a-z])(?:ips|ids|idp|scan)(?![a-z])|intrusion|threat|attack|exploit|malware|virus|trojan|spyware|worm"
    r"|botnet|vulnerab|injection|signature|anomaly|smartdefense",
    re.IGNORECASE,
)
_TRAFFIC = re.compile(r"traffic|connection|session|firewall|packet|flow", re.IGNORECASE)
_WATCHING = re.compile(r"alert|detect|monitor", re.IGNORECASE)
_BY_NUMBER: dict[str, Severity] = {
    **dict.fromkeys(("4", "5", "6"), "medium"),
    **dict.fromkeys(("7", "8"), "high"),
    **dict.fromkeys(("9", "10"), "critical"),
    "0": "info",
}
_PANOS_SEVERITIES = dict(zip("12345", SEVERITIES, strict=True))


def _grade(key: str) -> int | None:
    """Any product can write these formats, so only its words tell a detection from a decision."""
    rating, act, product, about = key.split("\n", 3)
    severity = _BY_NUMBER.get(rating) or by_word(rating)
    action = VERDICTS[act] if act else VERDICTS[about]
    is_grave = severity in ("high", "critical") and not (_TRAFFIC.search(about) or (act and VERDICTS[about]))
    is_threat = _THREAT.search(about) or (_THREAT.search(product) and not _TRAFFIC.search(product + about))
    if is_threat or is_grave or (not action and _WATCHING.search(act)):
        return detection(severity, action)
    return decision(action) if action else None


_GRADES = Memo(_grade)


def grade_of(rating: str, act: str, product: str, *about: str) -> int | None:
    return _GRADES["\n".join([rating.strip(), act, product, *about])]


def read(text: str, origin: Origin) -> Event | None:
    header = _HEADER.match(text)
    if not header:
        raise Unreadable("the CEF header has fewer than seven parts; is it cut short?")
    _, product, _, event_class, name, rating = header.groups()
    parts = _KEY.split(" " + text[header.end() :])
    # Backwards, so that the first of two keys wins.
    get = dict(zip(parts[-2::-2], parts[:0:-2], strict=True)).get
    source, target = get("src") or get("c6a2"), get("dst") or get("c6a3")
    if not (source and target):  # an event on one host, or about the device itself
        return None
    if product == "PAN-OS" and name == "THREAT" and rating in _PANOS_SEVERITIES:
        grade: int | None = panos.threat_grade(event_class, _PANOS_SEVERITIES[rating], VERDICTS[get("act")])
        name = get("cat") or event_class
    else:
        grade = grade_of(rating, get("act", ""), product, name, event_class, get("cat", ""))
    if grade is None:
        return None
    port, stamp, count = get("dpt"), get("rt") or get("end") or get("start"), get("cnt")
    return origin.event(
        grade,
        source.strip(),
        target.strip(),
        port and port.strip(),
        get("proto", "").strip(),
        name.replace("\\|", "|").replace("\\\\", "\\"),
        stamp=stamp and stamp.strip(),
        sensor=(get("dvchost") or origin.sensor or get("dvc") or get("deviceExternalId", "")).strip(),
        count=count and count.strip(),
    )
