"""The Linux kernel's packet log, as iptables, nftables, UFW and the routers built on them write it."""

import re

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, decision
from stream_app.read.origin import Origin
from stream_app.read.stamps import TIME_OF_DAY
from stream_app.read.values import Memo, Unreadable

NAME = "iptables"
START = r"(?:[^=]{0,300}=){1,6}?(?<=IN=|UT=)[^ ]{0,64} +(?:OUT|PHYSIN|PHYSOUT|MAC|MACSRC|SRC)="

_FIELDS = re.compile(r"(?:IN|OUT)=[^ ]{0,64} +[A-Z]+=")
# An ICMP error goes on to quote the packet that caused it, so nothing after the first PROTO is searched.
_PACKET = re.compile(r" SRC=([\da-fA-F.:]+) DST=([\da-fA-F.:]+) ")
_TRANSPORT = re.compile(r"PROTO=(\w+)(?: SPT=\d+ DPT=(\d+))?")
# The kernel's uptime, or the time as `dmesg -T` or Proxmox writes it.
_LEAD = re.compile(
    r"(?:<\d{1,3}>)?(?:kernel: )?\[ *\d+\.\d+\]|\[(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\]"
    r"|\d+ \d \S+ (\d\d/\w{3}/\d{4}:[\d:]{8} [+-]\d{4}) "
)
_TAGS = re.compile(r"^ *(?:<\d+>)?(?:kernel|ulogd)?\b|\[ *\d+\.\d+\]")
_RULE_LETTER = re.compile(r"-([ADR])(?:\]|-\d)")  # EdgeOS, VyOS and UniFi: [WAN_IN-20-D]


def _rule(prefix: str) -> tuple[int, str]:
    """The kernel logs no verdict, so the administrator's prefix has to tell it."""
    name = _TAGS.sub("", prefix).strip(" :[]")
    if letter := _RULE_LETTER.search(prefix):
        return decision("allowed" if letter[1] == "A" else "denied"), name.partition("]")[0]
    # UFW's audit lines trace a packet whose refusal, if any, is logged again.
    return decision(VERDICTS[prefix] or ("allowed" if "UFW AUDIT" in prefix else None)), name


_RULES = Memo(_rule)


def read(text: str, origin: Origin) -> Event | None:
    fields, packet = _FIELDS.search(text), _PACKET.search(text)
    if not packet and (" ARP " in text or " MACPROTO=" in text):
        return None
    transport = packet and _TRANSPORT.search(text, packet.end())
    if not (fields and packet and transport):
        raise Unreadable("the packet log lacks SRC, DST or PROTO; is it cut short?")
    lead = _LEAD.match(text, 0, fields.start())
    prefix, stamp = (
        (text[lead.end() : fields.start()], lead[1] or lead[2]) if lead else (text[: fields.start()], None)
    )
    if not (stamp or origin.stamp or origin.shipped) and TIME_OF_DAY.search(prefix):
        raise Unreadable("the time before the packet log is not in a syslog header's form", "time")
    # A prefix that ends in a colon looks like a syslog tag.
    grade, rule = _RULES[f"{origin.program or ''} {prefix}"]
    return origin.event(grade, packet[1], packet[2], transport[2], transport[1], rule, stamp=stamp)
