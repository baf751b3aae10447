"""The packet log of pfSense and OPNsense."""

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, decision
from stream_app.read.origin import Origin
from stream_app.read.values import PROTOCOLS, WITH_PORTS, Unreadable

NAME = "filterlog"
START = (
    r"-?\d{0,10},\d{0,10},[^,]{0,128},[^,]{0,64},[^,]{1,32},[^,]{1,32},[\w-]{1,16},(?:in|out|unkn\S{0,9}),"
)

_RULE, _TRACKER, _ACTION, _IP_VERSION = 0, 3, 6, 8
_PROTOCOL_AND_SOURCE = {"4": (15, 18), "6": (13, 15)}


def read(text: str, origin: Origin) -> Event | None:
    cells = text.split(",", 22)
    protocol_at, source_at = _PROTOCOL_AND_SOURCE.get(cells[_IP_VERSION], (0, len(cells)))
    if len(cells) < source_at + 2:
        raise Unreadable("the filterlog line has no IPv4 or IPv6 addresses; is it cut short?")
    action = VERDICTS[cells[_ACTION]]
    if action is None:  # NAT and match rules decide nothing
        return None
    source, target, *ports = cells[source_at : source_at + 4]
    protocol = cells[protocol_at]
    has_ports = PROTOCOLS[protocol] in WITH_PORTS and len(ports) == 2 and ports[1].isdecimal()
    rule = f"rule {cells[_TRACKER] or cells[_RULE]}"
    return origin.event(decision(action), source, target, ports[1] if has_ports else None, protocol, rule)
