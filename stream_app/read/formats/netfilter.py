"""The Linux kernel's packet log, as iptables, nftables, UFW and the routers built on them write it."""

import re

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, decision
from stream_app.read.origin import Origin
from stream_app.read.stamps import TIME_OF_DAY
from stream_app.read.values import Memo, Unreadable

NAME = "iptables"
START = r"(?:[^=]{0,300}=){1,6}?(?<=IN=|UT=)[^ ]{0,64} +(?:OUT|PHYSIN|PHYSOUT|MAC|MACSRC|SRC)="

_FIRST_FIELD = re.compile(r"=(?:(?<=IN=)|(?<=(O)UT=))[^ ]{0,64} +[A-Z]+=")
# An ICMP error goes on to quote the packet that caused it, so only the first PROTO is taken.
_PACKET = re.compile(r" SRC=([^ ]{1,64}) DST=([^ ]{1,64}) .{0,200}?PROTO=(\w+)(?: SPT=\d+ DPT=(\d+))?")
# The kernel's uptime, or the time as `dmesg -T` or Proxmox writes it.
_LEAD = re.compile(
    r"(?:<\d{1,3}>)?(?:kernel: )?\[ *\d+\.\d+\]|\[(\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})\]"
    r"|\d+ \d \S+ (\d\d/\w{3}/\d{4}:[\d:]{8} [+-]\d{4}) "
)
_TAGS = re.compile(r"^ *(?:<\d+>)?(?:kernel|ulogd)?\b|\[ *\d+\.\d+\]")
_RULE_LETTER = re.compile(r"-([ADR])(?:\]|-\d)")  # EdgeOS, VyOS and UniFi: [WAN_IN-20-D]
# These quote user names, requests and commands, with which anyone could forge a packet log.
_QUOTING_PROGRAMS = {
    *("sshd", "sshd-session", "sudo", "su", "login", "CRON", "CROND", "dovecot", "postfix/smtpd"),
    *("named", "nginx", "httpd", "apache2", "haproxy"),
}


def _rule(prefix: str) -> tuple[int, str]:
    """The kernel logs no verdict, so the administrator's prefix has to tell it."""
    name = _TAGS.sub("", prefix).strip(" :[]")
    if letter := _RULE_LETTER.search(prefix):
        return decision("allowed" if letter[1] == "A" else "denied"), name.partition("]")[0]
    # UFW's audit lines trace a packet whose refusal, if any, is logged again.
    return decision(VERDICTS[prefix] or ("allowed" if "UFW AUDIT" in prefix else None)), name


_RULES = Memo(_rule)


def read(text: str, origin: Origin) -> Event | None:
    if origin.program in _QUOTING_PROGRAMS and not text.startswith("IN="):
        return None
    field = _FIRST_FIELD.search(text)
    packet = _PACKET.match(text, text.find(" SRC="))
    if not (field and packet):
        if " SRC=" not in text and (" ARP " in text or " MACPROTO=" in text):
            return None
        raise Unreadable("the packet log lacks SRC, DST or PROTO; is it cut short?")
    prefix, stamp = text[: field.start() - len("OUT" if field[1] else "IN")], None
    if lead := _LEAD.match(prefix):
        prefix, stamp = prefix[lead.end() :], lead[1] or lead[2]
    if not (stamp or origin.stamp or origin.shipped) and TIME_OF_DAY.search(prefix):
        raise Unreadable("the time before the packet log is not in a syslog header's form", "time")
    # A prefix that ends in a colon looks like a syslog tag.
    grade, rule = _RULES[f"{origin.program or ''} {prefix}"]
    return origin.event(grade, packet[1], packet[2], packet[4], packet[3], rule, stamp=stamp)
