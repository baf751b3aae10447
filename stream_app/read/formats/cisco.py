"""Syslog messages of Cisco ASA and FTD. The level in a message's id rates the id, not the threat."""

import re

from stream_app.read.event import Event
from stream_app.read.formats import firepower
from stream_app.read.grades import VERDICTS, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Memo, Unreadable, ipv6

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
        direction, protocol, first, second = _found(_CONNECTION.match(message), rule).groups()
        # The outer end is named first, whichever end opened the connection.
        source, target = (second, first) if direction == "outbound" else (first, second)
        host, port = _endpoint(target)
        port = None if number == "302020" else port
        return origin.event(decision("allowed"), _endpoint(source)[0], host, port, protocol, rule)
    if number in _ACCESS_LIST:
        verdict, protocol, source, target, port, hits = _found(_HIT.match(message), rule).groups()
        return origin.event(decision(VERDICTS[verdict]), source, target, port, protocol, rule, count=hits)
    if number == "304001":
        source, target = _found(_URL.match(message), rule).groups()
        return origin.event(decision("allowed"), _endpoint(source)[0], target, None, "tcp", rule)
    if number in _DENIED or number in _ALLOWED:
        return _from_to(decision("denied" if number in _DENIED else "allowed"), rule, message, origin)
    if number.startswith(_SIGNATURES):
        action = VERDICTS[message.partition(" from ")[0]] if number[0] == "3" else None
        return _from_to(detection("medium" if number[0] == "3" else "low", action), rule, message, origin)
    return None


def _found(match: re.Match[str] | None, rule: str) -> re.Match[str]:
    if not match:
        raise Unreadable(f"the addresses in {rule} cannot be found; is the message cut short?")
    return match


def _protocol(opening: str) -> str | None:
    named = _PROTOCOL.search(opening)
    return named and (named[1] or named[2])


_PROTOCOLS = Memo(_protocol)


def _from_to(grade: int, rule: str, message: str, origin: Origin) -> Event:
    source = _found(_SOURCE.search(message), rule)
    target = _TARGET.search(message, source.end())
    host, port = _endpoint(target[1]) if target else (None, None)
    return origin.event(
        grade, _endpoint(source[1])[0], host, port, _PROTOCOLS[message[: source.start()]], rule
    )


def _endpoint(text: str) -> tuple[str, str | None]:
    """From forms such as `outside:192.0.2.1/443(LOCAL\\ann)`, `(192.0.2.1)` and `2001:db8::1/53,`."""
    host, _, port = text.lstrip("(").partition("(")[0].rstrip("),;").partition("/")
    if host.endswith(":") and not host.endswith("::"):
        host = host[:-1]
    _, colon, after_interface = host.partition(":")
    if colon and not (":" in after_interface and ipv6(host)):
        host = after_interface
    return host, port if port.isdecimal() else None
