import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.read.reader import Reader
from stream_app.read.values import COUNT_LIMIT, LINE_LIMIT_BYTES
from stream_app.settings import Settings
from tests.read.helpers import ARRIVAL, HEADER, SAMPLES, TIME, assert_reads, outcomes, read, sample

READ_AT = "2026-03-01T11:30:00.250Z"
WRAPPINGS = {
    "RFC 3164": lambda line: f"{HEADER}{line}",
    "RFC 3164 with a tag": lambda line: f"{HEADER}kernel: {line}",
    "rsyslog file": lambda line: f"2026-03-01T11:00:07+01:00 sensor1 kernel[12]: {line}",
    "RFC 5424": lambda line: f'<134>1 {TIME} sensor1 kernel 12 - [meta a="b \\"]"] \ufeff{line}',
    "octet count": lambda line: f"412 <134>1 {TIME} sensor1 - - - - {line}",
    "two relays": lambda line: f"Mar  1 10:00:09 relay {HEADER}{line}",
    "Filebeat": lambda line: json.dumps(
        {"@timestamp": READ_AT, "log": {"offset": 1}, "message": HEADER + line, "host": {"name": "relay"}}
    ),
    "Logstash": lambda line: json.dumps(
        {"@timestamp": READ_AT, "message": "a part", "event": {"original": HEADER + line}}
    ),
    "Vector's syslog source": lambda line: json.dumps(
        {"timestamp": TIME, "message": line, "hostname": "sensor1", "host": "relay", "severity": "info"}
    ),
    "Fluent Bit": lambda line: json.dumps({"date": 1772364600.25, "log": f"{HEADER}{line}\n"}),
    "Docker": lambda line: json.dumps({"time": READ_AT, "stream": "stdout", "log": HEADER + line}),
}
READER = Reader(Settings())
LINES = [wrap(s["line"]).encode() for s in SAMPLES.values() for wrap in (str, *WRAPPINGS.values())]


def expected(name, sensor):
    own = SAMPLES[name]
    return dict(zip(("kind", "action", "severity"), own["grade"], strict=True)) | {
        "time": TIME,
        "src_ip": "203.0.113.9",
        "dst_ip": "192.0.2.10",
        "dst_port": 22,
        "protocol": "tcp",
        "signature": own.get("signature"),
        "sensor": own.get("sensor", sensor),
        "zone": None,
        "count": 1,
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_read_bare(name):
    arrival_as_time = {"time": "2026-03-01T12:00:00Z"} if SAMPLES[name].get("undated") else {}
    assert read(sample(name)) == expected(name, None) | arrival_as_time
    assert [found for found, _ in READER.read([sample(name).encode()], ARRIVAL).formats] == [name]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_read_in_each_wrapping(name, wrapping):
    assert read(WRAPPINGS[wrapping](sample(name))) == expected(name, "sensor1")


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"filterlog"}))
def test_ipv6_addresses_get_one_spelling(name):
    line = sample(
        name, "203.0.113.9", "2001:0DB8:0000:0000:0000:0000:0000:0009", "192.0.2.10", "2001:db8:1::10"
    )
    assert_reads(HEADER + line, src_ip="2001:db8::9", dst_ip="2001:db8:1::10", dst_port=22)


@pytest.mark.parametrize("name", SAMPLES)
def test_repeated_messages_count(name):
    assert_reads(f"{HEADER}kernel: message repeated 7 times: [ {sample(name)}]", count=7, dst_port=22)


def test_a_line_that_a_shipper_decoded_is_read():
    decoded = json.loads(sample("suricata_eve"))
    assert_reads(
        json.dumps(decoded | {"@timestamp": READ_AT, "host": {"name": "ids1"}}), time=TIME, sensor="ids1"
    )
    assert_reads(json.dumps({"firewall_name": "aws1", "event": decoded}), time=TIME, sensor="aws1")


@pytest.mark.parametrize(
    "line",
    [
        f"{HEADER}sshd[12]: Accepted publickey for ann",
        f"{HEADER}app: {{not json}}",
        "<13>a remark",
        json.dumps({"@timestamp": READ_AT, "message": f"{HEADER}cron[1]: job done"}),
        json.dumps({"timestamp": TIME, "appname": "cron", "message": "job done"}),
    ],
)
def test_other_programs_messages_are_ignored(line):
    assert read(line) is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (None, "empty"),
        (b"", "empty"),
        (b" \n", "empty"),
        (bytes(range(256)), "binary"),
        ("hello", "unknown_format"),
        ("[1, 2]", "unknown_format"),
        ('{"when": 1}', "unknown_format"),
        ('{"time": "2026-03-01T10:00:07Z", "msg": "a remark"}', "unknown_format"),
        ('{"time": "2026-03-01T10:0', "malformed"),
        ('{"time": 1772359207, "signature": "\\ud800"}', "malformed"),
        ('{"time": 1772359207, "dst_port": 65536}', "malformed"),
        ('{"time": 1772359207, "count": -1}', "malformed"),
        ('{"time": 1772359207, "count": 99999999999999999999}', "malformed"),
        ('{"time": 1772359207, "severity": "grave"}', "malformed"),
        ('{"time": "soon"}', "time"),
        ('{"time": null}', "time"),
        ('{"time": 1e300}', "time"),
        ('{"time": "2026-02-30T10:00:07Z"}', "time"),
        pytest.param(
            '{"time": 1772359207, "x": ' + "[" * 100_000 + "]" * 100_000 + "}", "malformed", id="nested"
        ),
        pytest.param(sample("native", "SSH", "x" * LINE_LIMIT_BYTES), "oversized", id="long"),
        (HEADER * 10 + "x", "oversized"),
    ],
)
def test_what_cannot_be_read_is_rejected_with_its_cause(line, cause):
    assert read(line).cause == cause


@pytest.mark.parametrize(
    "header",
    ["Mar 01 2026 05:00:07 EST asa1 : ", f"{HEADER}context one : ", f"<166>:{TIME}: ", f"<166>7: {TIME} "],
)
def test_devices_own_headers(header):
    assert_reads(header + sample("cisco"), time=TIME, dst_port=22)


def test_another_programs_text_cannot_pose_as_an_event():
    assert read(f"{HEADER}sshd[12]: Invalid user {sample('cef')}") is None


@pytest.mark.parametrize("name", ["cisco", "iptables"])
def test_a_time_in_an_unknown_header_is_not_dropped_silently(name):
    assert read(f"1.3.26 10:00:07 fw1 {sample(name)}").reason


def test_a_rejection_names_the_sensor_and_keeps_log_text_harmless():
    rejection = read(HEADER + sample("native", TIME, "\\u001b[2J"))
    assert rejection.sensor == "sensor1"
    assert "\\x1b[2J" in rejection.reason


def test_a_stray_byte_does_not_hide_an_alert():
    assert read(sample("suricata_eve").encode().replace(b"SSH", b"\xff"))["dst_port"] == 22


def test_each_line_has_its_own_arrival():
    line = (HEADER + sample("cisco")).encode()
    found = outcomes(READER.read([line, line], np.array([ARRIVAL, ARRIVAL - 300 * 86_400])))
    assert [found[0]["time"][:4], found[1]["time"][:4]] == ["2026", "2025"]


def test_an_empty_batch_gives_nothing():
    reading = READER.read([], ARRIVAL)
    assert (len(reading.events), reading.ignored, reading.rejected) == (0, 0, [])


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["ip", "name"]), inner),
    max_leaves=3,
)


@st.composite
def damaged_lines(draw):
    line = draw(st.sampled_from(LINES))
    start = draw(st.integers(0, len(line)))
    filling = draw(st.binary(max_size=4) | st.text('0123456789 ,:"=|\\/-', max_size=6).map(str.encode))
    return line[:start] + filling + line[start + draw(st.sampled_from([0, 1, 3, 20, 1000])) :]


@st.composite
def mistyped_records(draw):
    place = record = json.loads(
        draw(st.sampled_from([s["line"] for s in SAMPLES.values() if s["line"][0] == "{"]))
    )
    key = draw(st.sampled_from(sorted(place)))
    while isinstance(place[key], dict) and draw(st.booleans()):
        place, key = place[key], draw(st.sampled_from(sorted(place[key])))
    place[key] = draw(JSON_VALUES)
    return json.dumps(record).encode()


ANY_LINES = st.sampled_from(LINES) | damaged_lines() | mistyped_records() | st.binary() | st.none()


@settings(max_examples=300)
@given(st.lists(ANY_LINES, max_size=12))
def test_any_batch_is_accounted_for_with_clean_events(lines):
    reading = READER.read(lines, ARRIVAL)
    events = reading.events
    assert len(events) + reading.ignored + len(reading.rejected) == len(lines)
    assert not [rejection for rejection in reading.rejected if rejection.cause == "internal"]
    assert np.isfinite(events.time).all()
    assert all(1 <= count <= COUNT_LIMIT for count in events.count)
    assert all(port is None or (type(port) is int and 0 <= port <= 65535) for port in events.dst_port)
    for column in (
        events.src_ip,
        events.dst_ip,
        events.protocol,
        events.signature,
        events.sensor,
        events.zone,
    ):
        assert all(text is None or text.encode() for text in column)


@settings(max_examples=150)
@given(st.lists(ANY_LINES | st.sampled_from([LINES[0], sample("native").encode()]), max_size=12))
def test_a_line_is_read_the_same_whatever_its_neighbours(lines):
    def results(batch, first=0):
        reading = READER.read(batch, ARRIVAL)
        found = {first + row[0]: row[1:] for row in reading.events.rows()}
        return found | {first + r.line: r.reason for r in reading.rejected}

    assert results(lines) == {k: v for row, line in enumerate(lines) for k, v in results([line], row).items()}
