"""Takes a line out of the JSON of Filebeat, Logstash, Vector, Fluent Bit, rsyslog or journald."""

from contextlib import suppress

from stream_app.read.origin import Origin
from stream_app.read.syslog import without_repeats
from stream_app.read.values import Record, Unreadable, nested, text_at

# The fullest copy of the line comes first.
_LINE_PATHS = ("rawmsg", "event.original", "message", "log", "msg", "MESSAGE", "json", "event")
_HOST_PATHS = (
    "log.syslog.hostname",
    "hostname",
    "logsource",
    "_HOSTNAME",
    "host.hostname",
    "host.name",
    "host",
    "agent.name",
    "firewall_name",
)
_TIME_PATHS = ("@timestamp", "timereported", "timestamp", "time", "date", "__REALTIME_TIMESTAMP")
_PROGRAM_PATHS = ("log.syslog.appname", "appname", "program", "programname", "ident", "SYSLOG_IDENTIFIER")
_SIGNS_OF_A_LINE = ("event_type", "note", "rule", "class_uid", "time", "ts")


def line_in(record: Record) -> str | Record | None:
    """The wrapped line, as text or as the object that the shipper decoded."""
    for path in _LINE_PATHS:
        line = nested(record, path)
        if type(line) is str or (type(line) is dict and not line.keys().isdisjoint(_SIGNS_OF_A_LINE)):
            return line
    return None


def unwrap(record: Record, origin: Origin) -> str | Record | None:
    line = line_in(record)
    if line is None:
        return None
    origin.sensor = text_at(record, *_HOST_PATHS) or origin.sensor
    origin.program = text_at(record, *_PROGRAM_PATHS) or origin.program
    if stamp := text_at(record, *_TIME_PATHS):
        # The time of reading dates a line that lacks a year, and stands in where it has no time at all.
        origin.stamp = stamp
        with suppress(Unreadable):
            origin.arrival = min(origin.arrival, origin.clock.time(stamp, origin.sensor, origin.arrival))
    if not isinstance(line, str):
        return line
    line = without_repeats(line.strip(), origin)
    return f"{origin.program} {line}" if (origin.program or "").startswith("%") and line[:1] != "<" else line
