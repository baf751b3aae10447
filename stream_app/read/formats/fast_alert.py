"""One-line alerts of Snort 2, Snort 3 and Suricata: the fast format, and its syslog form."""

import re

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, by_priority, detection
from stream_app.read.origin import Origin
from stream_app.read.stamps import MONTH_NAMES
from stream_app.read.values import PROTOCOLS, WITH_PORTS, Unreadable, ipv6

NAME = "fast_alert"
START = r"(?:\d\d/\d\d[\d/]{0,5}-[\d:.]{8,18} +)?(?:\[[\w ]{1,20}\] +)?(?:\[\*\*\] +)?\[\d+:\d+:\d+\] "

_HEAD = re.compile(
    r"(?:([\d/]+-[\d:.]+) +)?(?:\[([\w ]+)\] +)?(?:\[\*\*\] +)?\[([\d:]+)\] (?:<[\w.:-]{1,32}> )?"
)
_MESSAGE_END = re.compile(r" (?:\[\*\*\]|\[Classification: |\[Priority: |\{[\w:-]{1,16}\} )")
_PRIORITY = re.compile(r"\[Priority: (\d+)\]")
_PACKET = re.compile(r"\{([\w:-]{1,16})\} (\S{1,64}) -> (\S{1,64})")
_MONTHS = {f"{number:02}": name for number, name in enumerate(MONTH_NAMES, 1)}


def iso_order(stamp: str) -> str:
    """Snort 2 and Suricata write month/day/year; Snort 3, which came after 2012, year/month/day."""
    date, _, time = stamp.partition("-")
    match date.split("/"):
        case [month, day] if month in _MONTHS:
            return f"{_MONTHS[month]} {day} {time}"
        case [month, day, year] if month in _MONTHS:
            return f"20{year[-2:]}/{month}/{day} {time}"
        case [year, month, day]:
            return f"20{year}/{month}/{day} {time}"
    return stamp


def endpoint(text: str, protocol: str | None) -> tuple[str, str | None]:
    """An address and its port. IPv6 has no brackets here, and ICMP's type can stand in a port's place."""
    has_ports = PROTOCOLS[protocol] in WITH_PORTS
    host, colon, port = text.rpartition(":")
    if not colon or (":" in host and ipv6(text) and not (has_ports and ipv6(host))):
        return text, None
    return host.strip("[]"), port if has_ports else None


def read(text: str, origin: Origin) -> Event:
    head = _HEAD.match(text)
    end = head and _MESSAGE_END.search(text, head.end() - 1)
    if not (head and end):
        raise Unreadable("the alert ends after its message; is it cut short?")
    stamp, action, rule = head.groups()
    priority = _PRIORITY.search(text, end.start())
    source = target = port = protocol = None
    if packet := _PACKET.search(text, end.start()):
        protocol = packet[1].removeprefix("PROTO:")
        source, (target, port) = endpoint(packet[2], protocol)[0], endpoint(packet[3], protocol)
    grade = detection(by_priority(priority and priority[1]), VERDICTS[action])
    message = text[head.end() : end.start()].strip(' "') or rule
    return origin.event(grade, source, target, port, protocol, message, stamp=stamp and iso_order(stamp))
