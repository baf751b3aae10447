"""One-line alerts of Snort 2, Snort 3 and Suricata: the fast format, and its syslog form."""

import re

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.origin import Origin
from stream_app.read.stamps import MONTH_NAMES
from stream_app.read.values import PROTOCOLS, WITH_PORTS, Memo, Unreadable, ipv6

NAME = "fast_alert"
START = r"(?:\d\d/\d\d[\d/]{0,5}-[\d:.]{8,18} +)?(?:\[[\w ]{1,20}\] +)?(?:\[\*\*\] +)?\[\d+:\d+:\d+\] "

_HEAD = re.compile(r"(?:\[([\w ]+)\] +)?(?:\[\*\*\] +)?\[([\d:]+)\] (?:<[\w.:-]{1,32}> )?")
_MESSAGE_END = re.compile(r" (?:\[\*\*\]|\[Classification: |\[Priority: )")
_PRIORITY = re.compile(r"\[Priority: (\d+)\]")
_PACKET = re.compile(r" \{(?:PROTO:)?([\w-]{1,16})\} ([^ ]{1,64}) -> ([^ ]{1,64})")
_MONTHS = {f"{number:02}": name for number, name in enumerate(MONTH_NAMES, 1)}


def _date(text: str) -> str:
    """Snort 2 and Suricata write month/day/year; Snort 3, which came after 2012, year/month/day."""
    match text.split("/"):
        case [month, day] if month in _MONTHS:
            return f"{_MONTHS[month]} {day}"
        case [month, day, year] if month in _MONTHS:
            return f"20{year[-2:]}/{month}/{day}"
        case [year, month, day]:
            return f"20{year}/{month}/{day}"
    return text


_DATES = Memo(_date)


def plain_stamp(stamp: str) -> str:
    date, dash, time = stamp.partition("-")
    return f"{_DATES[date]} {time}" if dash and "/" in date else stamp


def endpoint(text: str, protocol: str | None) -> tuple[str, str | None]:
    """An address and its port. IPv6 has no brackets here, and ICMP's type can stand in a port's place."""
    has_ports = PROTOCOLS[protocol] in WITH_PORTS
    host, colon, port = text.rpartition(":")
    if not colon or (":" in host and ipv6(text) and not (has_ports and ipv6(host))):
        return text, None
    return host.strip("[]"), port if has_ports else None


def _rule(text: str) -> tuple[int, str, bool]:
    """The grade and message of what stands between the time and the packet, and whether it has a priority."""
    head = _HEAD.match(text := text.lstrip() + " ")
    if not head:
        raise Unreadable("the alert has no rule id")
    end = _MESSAGE_END.search(text, head.end() - 1)
    priority = _PRIORITY.search(text)
    message = text[head.end() : end.start() if end else None].strip(' "') or head[2]
    return detection(by_priority(priority and priority[1]), VERDICTS[head[1]]), message, bool(priority)


_RULES = Memo(_rule)


def read(text: str, origin: Origin) -> Event:
    stamp, _, text = ("", "", text) if text[0] == "[" else text.partition(" ")
    packet = _PACKET.match(text, text.rfind(" {"))
    grade, message, has_priority = _RULES[text[: packet.start()] if packet else text]
    if not packet:  # decoder events have no addresses
        if not has_priority:
            raise Unreadable(
                "the alert has neither priority nor addresses; is it cut short, or in the full format?"
            )
        return origin.event(grade, None, None, None, None, message, stamp=plain_stamp(stamp))
    protocol, source, target = packet.groups()
    host, port = endpoint(target, protocol)
    return origin.event(
        grade, endpoint(source, protocol)[0], host, port, protocol, message, stamp=plain_stamp(stamp)
    )
