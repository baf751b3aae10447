"""Takes a line out of the JSON of Filebeat, Logstash, Vector, Fluent Bit, rsyslog or journald."""

from typing import Any

from stream_app.read.objects import Record, as_text
from stream_app.read.origin import Origin
from stream_app.read.syslog import without_repeats

LINE_KEYS = ("rawmsg", "event.original", "message", "log", "msg", "MESSAGE", "json", "event")
"""The fullest copy of the line comes first."""

_SIGNS_OF_A_LINE = frozenset({"event_type", "note", "rule", "class_uid", "time", "ts"})
_NOTHING: Record = {}


def unwrap(record: Record, origin: Origin) -> str | Record | None:
    """The wrapped line, as text or as the object that the shipper decoded."""
    line = _line_in(record)
    if line is None:
        return None
    get, log = record.get, record.get("log")
    header = log["syslog"] if type(log) is dict and type(log.get("syslog")) is dict else _NOTHING
    host = header.get("hostname") or get("hostname") or get("logsource") or get("_HOSTNAME") or get("host")
    origin.sensor = as_text(host or get("host.name") or get("agent") or get("firewall_name")) or origin.sensor
    program = header.get("appname") or get("appname") or get("program") or get("programname") or get("ident")
    if program := program or get("SYSLOG_IDENTIFIER"):
        origin.program = as_text(program)
    stamp = get("@timestamp") or get("timereported") or get("timestamp") or get("time") or get("date")
    if type(stamp := stamp or get("__REALTIME_TIMESTAMP")) in (str, int, float):
        origin.shipped = stamp
    if not isinstance(line, str):
        return line
    line = without_repeats(line.strip(), origin)
    # Cisco's message id is taken for the program's name.
    return f"{program} {line}" if type(program) is str and program[0] == "%" and program not in line else line


def _line_in(record: Record) -> str | Record | None:
    event = record.get("event")
    if type(event) is dict and type(original := event.get("original")) is str:
        return original
    for key in LINE_KEYS:
        if key in record:
            line: Any = record[key]
            if type(line) is str or (type(line) is dict and not _SIGNS_OF_A_LINE.isdisjoint(line)):
                return line
    return None
