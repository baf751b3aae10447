"""FTD's security events (43000x), whose `Key: value` lists share only their ids with ASA messages."""

import re

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, by_priority, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable

_PAIR = re.compile(
    r", (SrcIP|DstIP|DstPort|Protocol|Priority|InlineResult|AccessControlRuleAction|AccessControlRuleName"
    r"|FileAction|ThreatName|SHA_Disposition|FirstPacketSecond): ([^,]*)"
)
_MESSAGE = re.compile(r", Message: (.*?)(?:, [A-Z]\w{1,40}: |$)")
_INTRUSION, _CONNECTIONS, _FILES = "430001", ("430002", "430003"), ("430004", "430005")


def read(number: str, message: str, origin: Origin) -> Event | None:
    # The first of two equal keys wins, because URLs and user agents come last.
    get = dict(reversed(_PAIR.findall(", " + message))).get
    if number == _INTRUSION:
        grade = detection(by_priority(get("Priority")), VERDICTS[_plain(get("InlineResult"))])
        named = _MESSAGE.search(", " + message)
        signature = named and named[1].strip('"')
    elif number in _CONNECTIONS:
        grade = decision(VERDICTS[get("AccessControlRuleAction")] or "allowed")
        signature = get("AccessControlRuleName")
    elif number in _FILES:
        is_malware = get("SHA_Disposition") == "Malware"
        grade = detection("high" if is_malware else "info", VERDICTS[get("FileAction")])
        signature = get("ThreatName") if is_malware else "File event"
    else:
        return None
    if not (get("SrcIP") or get("DstIP")):
        raise Unreadable(f"the FTD event {number} has no addresses; is it cut short?")
    # A connection can start long before its event, so the header's time is the better one.
    stamp = None if origin.stamp else get("FirstPacketSecond")
    return origin.event(
        grade, get("SrcIP"), get("DstIP"), get("DstPort"), get("Protocol"), signature, stamp=stamp
    )


def _plain(result: str | None) -> str | None:
    return result and result.replace("Would have", "Would")
