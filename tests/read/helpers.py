import tomllib
from datetime import datetime
from pathlib import Path

from stream_app.read.event import GRADES
from stream_app.read.files import read_file
from stream_app.read.reader import Reader
from stream_app.read.values import PROTOCOLS
from stream_app.settings import Settings
from stream_app.times import iso

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text())
HEADER = "<134>Mar  1 10:00:07 sensor1 "
TIME = "2026-03-01T10:00:07Z"


def epoch(text):
    return datetime.fromisoformat(text).timestamp()


ARRIVAL = epoch("2026-03-01T12:00:00Z")


def outcomes(reading, first_line=0):
    """By line: an event's fields, or a rejection."""
    events, found = reading.events, {first_line + r.line: r for r in reading.rejected}
    for line, time, grade, *rest in events.rows():
        fields = dict(zip(events.__struct_fields__[3:], rest, strict=True))
        fields["protocol"] = PROTOCOLS[fields["protocol"]]
        found[first_line + line] = fields | GRADES[grade]._asdict() | {"time": iso(time)}
    return found


def read(line, arrival=ARRIVAL, **settings):
    """An event's fields, a rejection, or None for a line that is ignored."""
    reading = Reader(Settings(**settings)).read([line.encode() if isinstance(line, str) else line], arrival)
    assert len(reading.events) + reading.ignored + len(reading.rejected) == 1
    return outcomes(reading).get(0)


def read_all(path, **settings):
    found = {}
    for chunk in read_file(path, Settings(**settings)):
        found |= outcomes(chunk.reading, chunk.first_line)
    return dict(sorted(found.items()))


def assert_reads(line, **expected):
    event = read(line)
    assert isinstance(event, dict), event
    assert {name: event[name] for name in expected} == expected


def sample(name, *replacements):
    """A sample line with some of its text replaced: old, new, old, new and so on."""
    line = SAMPLES[name]["line"]
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in line
        line = line.replace(old, new)
    return line
