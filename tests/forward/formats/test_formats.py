import json
import re

import jsonschema
import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ocsf_json_schema import OcsfJsonSchemaEmbedded, get_ocsf_schema

from stream_app.forward.formats import FORMATS, render
from stream_app.records import AlertRecord
from tests.forward.alerts import HOSTILE, START_S, alert

BARE = AlertRecord(
    id="s/0",
    incident="s",
    state="open",
    kind="sensor_silent",
    zone="dmz",
    time="2026-03-01T10:05:00Z",
    opened="2026-03-01T10:05:00Z",
    severity="medium",
    summary="fw1 has stopped",
    sensor="fw1",
)


@pytest.fixture(scope="module")
def finding_schema():
    schemas = OcsfJsonSchemaEmbedded(get_ocsf_schema(version="1.8.0"))
    return jsonschema.Draft202012Validator(schemas.get_class_schema(class_name="detection_finding"))


def read_cef(line):
    """The header's seven fields and the extension, by the grammar of the CEF standard."""

    def unescaped(text):
        return re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r"}.get(found[1], found[1]), text)

    *header, extension = re.fullmatch(r"((?:[^\\|]|\\[\\|])*)\|" * 7 + "(.*)", line.decode()).groups()
    pairs = re.findall(r"(\w+)=((?:[^\\=]|\\[\\=nr])*?)(?: (?=\w+=)|$)", extension)
    assert " ".join(f"{key}={value}" for key, value in pairs) == extension
    return list(map(unescaped, header)), {key: unescaped(value) for key, value in pairs}


@pytest.mark.parametrize("record", [alert(), alert(signature=HOSTILE), alert(step=1, state="resolved"), BARE])
def test_a_finding_meets_the_ocsf_schema(finding_schema, record):
    finding_schema.validate(json.loads(render(record, "ocsf")))


@pytest.mark.parametrize(("state", "activity"), [("open", 1), ("update", 2), ("resolved", 3)])
def test_ocsf_has_what_its_schema_cannot_check(state, activity):
    finding = json.loads(render(alert(state=state), "ocsf"))
    assert (finding["activity_id"], finding["type_uid"]) == (activity, 200400 + activity)
    assert (finding["time"], finding["risk_score"], finding["severity_id"]) == (START_S * 1000, 72, 4)
    assert (finding["finding_info"]["uid"], finding["metadata"]["uid"]) == ("i", "i/0")


def test_ecs_is_an_alert_whose_address_fields_hold_only_addresses():
    document = json.loads(render(alert(), "ecs"))
    event = document["event"]
    assert (event["kind"], event["category"], event["type"]) == ("alert", ["intrusion_detection"], ["info"])
    assert document["source"] == {"ip": "203.0.113.7"}
    assert document["destination"] == {"ip": "2001:db8::5", "port": 22}


def test_our_json_is_the_record():
    assert msgspec.json.decode(render(alert(signature=HOSTILE), "json"), type=AlertRecord) == alert(
        signature=HOSTILE
    )


def test_cef_carries_the_facts():
    header, fields = read_cef(render(alert(situation=0.0), "cef"))
    assert (header[0], header[4], header[6]) == ("CEF:0", "forecast", "8")
    assert (fields["rt"], fields["src"], fields["c6a3"]) == (
        str(START_S * 1000),
        "203.0.113.7",
        "2001:db8::5",
    )
    assert (fields["cfp1Label"], fields["cfp1"]) == ("situation", "0.0")


def test_cef_leaves_out_what_an_alert_lacks():
    assert not {"reason", "src", "cs4", "cfp1", "start"} & set(read_cef(render(BARE, "cef"))[1])


@given(st.text(st.sampled_from("a |\\=\"'<n"), min_size=1))
def test_cef_reads_back_the_text_that_was_written(text):
    header, fields = read_cef(render(alert(zone=text, summary=f"{text}\r\n"), "cef"))
    assert header[5].endswith(text)
    assert (fields["cs1"], fields["msg"], fields["src"]) == (text, f"{text}\r\n", "203.0.113.7")


@pytest.mark.parametrize("name", FORMATS)
@given(st.text())
@example(HOSTILE)
def test_log_text_never_breaks_the_line(name, text):
    line = render(alert(signature=text, zone=text, sensor=text), name).decode()
    assert line.splitlines() == [line]
    assert not re.search(r"[\x00-\x1f]", line)


@pytest.mark.parametrize(("name", "key"), [("ocsf", "unmapped"), ("ecs", "sitcast")])
def test_log_text_is_unchanged_in_json(name, key):
    assert json.loads(render(alert(signature=HOSTILE), name))[key]["new_signatures"] == [HOSTILE]
