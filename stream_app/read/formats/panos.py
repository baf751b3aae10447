"""The comma-separated TRAFFIC and THREAT logs of Palo Alto Networks' PAN-OS."""

import re

from stream_app.read.event import Action, Event, Severity
from stream_app.read.grades import VERDICTS, by_word, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable, revealed, unquoted

NAME = "panos"
# Relays can take the first cell and a half for a syslog tag, so cells are counted from the type.
START = r"(?:[^,]{0,20},)?[\d/ T:.+Z-]{5,35},[\w-]{0,32},[A-Z][A-Z-]{2,19},"

_TYPE = re.compile(r",([A-Z][A-Z-]{2,19}),(?![A-Z-]{3,20},)")
_SUBTYPE, _GENERATED, _SOURCE, _TARGET, _RULE = 1, 3, 4, 5, 8
_REPEATS, _PORT, _PROTOCOL, _ACTION, _THREAT, _SEVERITY = 20, 22, 26, 27, 29, 31
_DEVICE = {"TRAFFIC": 49, "THREAT": 56}
_ZONED_TIME = slice(95, 110)  # since version 10; its column differs by type and version


def threat_grade(subtype: str, severity: Severity, action: Action | None) -> int:
    """URL, file and data filters log what policy asks for, most of it ordinary browsing."""
    is_policy = subtype in ("url", "file", "data", "wildfire") and severity in ("info", "low")
    return decision(action or "allowed") if is_policy else detection(severity, action)


def read(text: str, origin: Origin) -> Event | None:
    found = _TYPE.search(text)
    if not found or found[1] not in _DEVICE:
        return None
    log_type, cells = found[1], unquoted(text[found.start(1) :], ",").split(",")
    if len(cells) <= (_SEVERITY if log_type == "THREAT" else _ACTION):
        raise Unreadable(f"the PAN-OS {log_type} log has too few columns; is it cut short?")
    action = VERDICTS[cells[_ACTION]]
    if log_type == "TRAFFIC":
        grade = decision("denied" if cells[_SUBTYPE] in ("deny", "drop") else action)
        signature = cells[_RULE]
    else:
        grade = threat_grade(cells[_SUBTYPE], by_word(cells[_SEVERITY]), action)
        signature = cells[_RULE] if cells[_SUBTYPE] == "url" else cells[_THREAT]
    zoned = next((cell for cell in cells[_ZONED_TIME] if cell[10:11] == "T" and cell.startswith("20")), None)
    return origin.event(
        grade,
        cells[_SOURCE],
        cells[_TARGET],
        cells[_PORT],
        cells[_PROTOCOL],
        revealed(signature),
        stamp=zoned or cells[_GENERATED],
        sensor=cells[_DEVICE[log_type]] if len(cells) > _DEVICE[log_type] else None,
        count=cells[_REPEATS],
    )
