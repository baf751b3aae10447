import json

import pytest
from pydantic import ValidationError

from stream_app.settings import Settings
from tests.read.helpers import TIME, assert_reads, read, sample

GATE = {
    "time": "timestamp",
    "time_format": "%d/%m/%Y %H.%M.%S",
    "src_ip": "client.address",
    "severity": "rank",
    "action": "result",
    "severities": {"P1": "critical", "3": "low"},
    "actions": {"ko": "denied"},
    "defaults": {"sensor": "gate"},
}
RECORD = {
    "timestamp": "01/03/2026 10.00.07",
    "client": {"address": "203.0.113.9"},
    "rank": "p1",
    "result": "KO",
}


def test_only_the_time_is_required():
    assert_reads('{"time": 1772359207}', kind="ids", action="allowed", severity="low", count=1, src_ip=None)
    assert_reads('{"time": 1772359207, "kind": "firewall"}', action="denied")


def test_loose_values_and_further_fields_are_read():
    record = {
        "time": TIME,
        "kind": "Firewall",
        "action": "ACCEPT",
        "dst_port": "443",
        "count": 3.0,
        "zone": 7,
    }
    assert_reads(json.dumps(record | {"message": "x"}), action="allowed", dst_port=443, count=3, zone="7")


def test_a_layout_maps_names_words_and_times():
    event = read(json.dumps(RECORD), layouts={"gate": GATE})
    found = [event[name] for name in ("time", "src_ip", "severity", "action", "sensor")]
    assert found == [TIME, "203.0.113.9", "critical", "denied", "gate"]


def test_a_layout_claims_its_records_although_they_look_like_eve():
    assert (
        read(json.dumps(RECORD | {"event_type": "login", "rank": 3}), layouts={"gate": GATE})["severity"]
        == "low"
    )


@pytest.mark.parametrize("name", ["suricata_eve", "native", "wazuh", "snort_json"])
def test_a_layout_leaves_other_formats_alone(name):
    assert read(sample(name), layouts={"gate": GATE}) == read(sample(name))


def test_a_layout_can_keep_the_native_names():
    layouts = {"mine": {"date_order": "dmy"}}
    assert read('{"time": "01/03/2026 10:00:07"}', layouts=layouts)["time"] == TIME


def test_an_unmapped_word_says_what_to_add():
    assert "`severities`" in read(json.dumps(RECORD | {"rank": "P2"}), layouts={"gate": GATE}).reason


@pytest.mark.parametrize("time_format", ["dd/MM/yyyy", "%Q", "%d %d"])
def test_a_wrong_time_format_is_refused(time_format):
    with pytest.raises(ValidationError, match="strptime pattern"):
        Settings(layouts={"mine": {"time_format": time_format}})
