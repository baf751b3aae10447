"""Syslog messages of Cisco ASA and FTD. The level in a message's id rates the id, not the threat."""

import re

from stream_app.read.event import Event
from stream_app.read.formats import firepower
from stream_app.read.grades import VERDICTS, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable, ipv6

NAME = "cisco"
START = r"%(?:ASA|FTD|PIX|FWSM|NGIPS)-(?:[\w-]{0,16}-)?\d-\d{6}"

_ID = re.compile(r"%[\w-]+-(\d{6})\d*:? *")
_BUILT = {"302013", "302015", "302020"}  # their teardowns are not counted
_ACCESS_LIST = {"106100", "106102", "106103"}
_DENIED = {
    *("106001", "106002", "106006", "106007", "106010", "106011", "106012", "106013", "106014", "106015"),
    *("106016", "106017", "106018", "106020", "106021", "106022", "106023", "106027", "304002", "313001"),
    *("313004", "313008", "313009", "418001", "419001", "710003", "710005", "710006"),
}
_ALLOWED = {"710002"}
_SIGNATURES = ("4000", "3380", "3382")  # IP audit, and the botnet filter

_END = r"(\S{1,200})"
_CONNECTION = re.compile(
    rf"Built (inbound|outbound)? ?(\w+) connection (?:\d+ )?for (?:faddr )?{_END} .{{0,400}}?(?:to|laddr) {_END}"
)
_HIT = re.compile(
    r"access-list \S+ (\S+) (\S+) (?:for user .{1,130}? )?[^ /]+/([^ (]+) ?\(\d+\).{0,300}?-> "
    r"[^ /]+/([^ (]+) ?\((\d+)\)(?:.{0,300}?hit-cnt (\d+))?"
)
_SOURCE = re.compile(rf" (?:from|src|SRC|for) (?:laddr )?{_END}")
_TARGET = re.compile(rf" (?:to|dst|DEST|dest) {_END}")
_PROTOCOL = re.compile(r"\b(tcp|udp|ipv6-icmp|icmp(?:v?6)?|sctp|gre|esp)\b|protocol (\d+)", re.IGNORECASE)
_URL = re.compile(rf"(?:\S{{1,200}}@)?{_END} Accessed (?:JAVA )?URL ([\d.]+|[\da-fA-F:]+(?=:))?")


def read(text: str, origin: Origin) -> Event | None:
    found = _ID.match(text)
    if not found:
        raise Unreadable("the Cisco message has no id")
    number, message = found[1], text[found.end() :]
    rule = f"ASA-{number}"
    if origin.program and not origin.sensor and origin.program[0] != "%":
        origin.sensor = origin.program  # a device id followed by a colon looks like a tag
    if number.startswith("43000"):
        return firepower.read(number, message, origin)
    if number in _BUILT:
        direction, protocol, first, second = _parts(_CONNECTION.match(message), number)
        # The outer end is named first, whichever end opened the connection.
        source, target = (second, first) if direction == "outbound" else (first, second)
        host, port = _endpoint(target)
        port = None if number == "302020" else port
        return origin.event(decision("allowed"), _endpoint(source)[0], host, port, protocol, rule)
    if number in _ACCESS_LIST:
        verdict, protocol, source, target, port, hits = _parts(_HIT.match(message), number)
        return origin.event(decision(VERDICTS[verdict]), source, target, port, protocol, rule, count=hits)
    if number == "304001":
        source, target = _parts(_URL.match(message), number)
        return origin.event(decision("allowed"), _endpoint(source)[0], target, None, "tcp", rule)
    if number in _DENIED or number in _ALLOWED:
        return _from_to(decision("denied" if number in _DENIED else "allowed"), number, message, origin)
    if number.startswith(_SIGNATURES):
        action = VERDICTS[message.partition(" from ")[0]] if number[0] == "3" else None
        return _from_to(detection("medium" if number[0] == "3" else "low", action), number, message, origin)
    return None


def _parts(found: re.Match[str] | None, number: str) -> tuple[str, ...]:
    if not found:
        raise Unreadable(f"the addresses in Cisco message {number} cannot be found; is it cut short?")
    return found.groups()


def _from_to(grade: int, number: str, message: str, origin: Origin) -> Event:
    source = _SOURCE.search(message)
    (source_text,) = _parts(source, number)
    start, end = source.span() if source else (0, 0)
    target = _TARGET.search(message, end)
    host, port = _endpoint(target[1]) if target else (None, None)
    named = _PROTOCOL.search(message, 0, start)
    protocol = named and (named[1] or named[2])
    return origin.event(grade, _endpoint(source_text)[0], host, port, protocol, f"ASA-{number}")


def _endpoint(text: str) -> tuple[str, str | None]:
    """From forms such as `outside:192.0.2.1/443(LOCAL\\ann)`, `(192.0.2.1)` and `2001:db8::1/53,`."""
    host, _, port = text.lstrip("(").partition("(")[0].rstrip("),;").partition("/")
    if ":" in host and not (host.count(":") > 1 and ipv6(host)):
        host = host if host.endswith("::") else host.removesuffix(":")
        host = ipv6(host) or host.partition(":")[2] or host
    return host, port if port.isdecimal() else None
