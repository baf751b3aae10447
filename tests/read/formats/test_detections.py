import json

import pytest

from tests.read.helpers import HEADER, TIME, assert_reads, read, sample


@pytest.mark.parametrize(
    ("priority", "severity"), [(0, "low"), (1, "high"), (2, "medium"), (3, "low"), (4, "info")]
)
def test_priority_one_is_the_worst(priority, severity):
    assert_reads(sample("suricata_eve", '"severity":2', f'"severity":{priority}'), severity=severity)
    assert_reads(sample("fast_alert", "Priority: 1", f"Priority: {priority}"), severity=severity)


def test_eves_verdict_outranks_the_rules_action():
    assert_reads(sample("suricata_eve", '"stream":0', '"verdict":{"action":"drop"}'), action="denied")
    assert_reads(sample("suricata_eve", '"allowed"', '"blocked"'), action="denied")


@pytest.mark.parametrize("event_type", ["flow", "dns", "drop", "stats"])
def test_only_eves_alerts_are_events(event_type):
    assert read(sample("suricata_eve", ':"alert"', f':"{event_type}"')) is None


def test_an_eve_alert_needs_no_addresses_but_needs_its_alert():
    record = {"timestamp": TIME, "event_type": "alert", "host": "ids1"}
    assert_reads(json.dumps(record | {"alert": {"severity": 1}}), src_ip=None, sensor="ids1")
    assert read(json.dumps(record)).sensor == "ids1"


@pytest.mark.parametrize("date", ["03/01/2026", "03/01/26", "26/03/01", "03/01"])
def test_fast_alerts_dates(date):
    assert_reads(sample("fast_alert", "03/01/2026", date), time=TIME)


@pytest.mark.parametrize(
    ("packet", "target", "port"),
    [
        ("{ICMP} 2001:db8::9 -> 2001:db8::1:80", "2001:db8::1:80", None),
        ("{UDP} 2001:db8::9:53 -> 2001:db8::1:80", "2001:db8::1", 80),
        ("{ICMP} 203.0.113.9:8 -> 192.0.2.10:0", "192.0.2.10", None),
        ("{IPv6-ICMP} 2001:db8:0:0:0:0:0:9:128 -> 2001:db8:0:0:0:0:0:1:0", "2001:db8::1", None),
        ("[Priority: 3] [**] [Raw pkt: 00 11]", None, None),
    ],
)
def test_the_last_colon_is_a_port_only_where_there_are_ports(packet, target, port):
    assert_reads(
        f'{HEADER}snort[4]: [1:9:1] "Probe" {packet}', dst_ip=target, dst_port=port, signature="Probe"
    )


@pytest.mark.parametrize(
    ("mark", "action"), [("[wDrop]", "allowed"), ("[would_block]", "allowed"), ("[drop]", "denied")]
)
def test_what_would_have_been_dropped_got_through(mark, action):
    assert_reads(sample("fast_alert", "[Drop]", mark), action=action)


def test_snorts_default_json_has_only_a_yearless_time():
    assert_reads(sample("snort_json", '"seconds" : 1772359207, ', ""), time="2026-03-01T11:00:07Z")


def test_zeeks_scans_have_no_connection_and_its_other_logs_no_events():
    assert_reads(
        json.dumps({"ts": TIME, "note": "Scan::Port_Scan", "src": "203.0.113.9"}), src_ip="203.0.113.9"
    )
    assert read(json.dumps({"ts": TIME, "uid": "C1", "conn_state": "S0"})) is None


@pytest.mark.parametrize(
    ("level", "severity"), [(3, "info"), (4, "low"), (7, "medium"), (12, "high"), (15, "critical")]
)
def test_wazuhs_levels(level, severity):
    assert_reads(sample("wazuh", '"level":10', f'"level":{level}'), severity=severity)


def test_wazuhs_routine_notices_are_ignored():
    assert read(sample("wazuh", '"level":10', '"level":3', '"srcip"', '"user"')) is None


def test_ecs_keys_can_be_dotted_and_the_outcome_is_no_verdict():
    record = {"@timestamp": TIME, "source.ip": "203.0.113.9", "event": {"outcome": "success"}}
    assert read(json.dumps(record)) is None
    assert_reads(json.dumps(record | {"event.type": ["denied"]}), kind="firewall", action="denied")
    assert read(json.dumps(record | {"event.type": "denied", "event.category": "authentication"})) is None


def test_ecs_severity_follows_its_producers_scale():
    assert_reads(sample("ecs", '"severity":1', '"severity":73', "suricata", "endpoint"), severity="high")
    assert_reads(sample("ecs", "suricata", "other"), severity="low")


def test_an_ocsf_finding_counts_once():
    assert read(sample("ocsf", '"activity_id":1', '"activity_id":2')) is None


def test_ocsf_traffic_needs_a_verdict():
    record = {"class_uid": 4001, "time": 1772359207000, "activity_id": 6, "count": 4}
    assert read(json.dumps(record)) is None
    assert_reads(json.dumps(record | {"disposition_id": 6}), kind="firewall", action="denied", count=4)
    assert read(json.dumps(record | {"activity_id": 2, "action_id": 1})) is None


@pytest.mark.parametrize(
    ("rating", "severity"), [("0", "info"), ("3", "low"), ("6", "medium"), ("Very-High", "critical")]
)
def test_cefs_severities(rating, severity):
    assert_reads(sample("cef", "|8|", f"|{rating}|"), severity=severity)


def test_cefs_words_tell_detections_from_decisions():
    traffic = sample("cef", r"SSH exploit \| stage 2|8", "Connection|2")
    assert_reads(traffic + " cnt=5", kind="firewall", action="denied", count=5)
    assert_reads(sample("cef", "act=Blocked", "act=not blocked"), kind="ids", action="allowed")
    assert read(traffic.replace("act=Blocked", "act=Logon")) is None


@pytest.mark.parametrize("start", [f"{HEADER}CEF: 0|", f"<134>1 {TIME} ips1 CEF - - - 0|"])
def test_cef_survives_a_relay(start):
    assert_reads(sample("cef", "CEF:0|", start), dst_port=22)


@pytest.mark.parametrize(("named", "delimiter"), [("^|", "^"), ("x5E|", "^"), ("", "#011"), ("", " ")])
def test_leefs_delimiters(named, delimiter):
    line = sample("leef", "LEEF:1.0", "LEEF:2.0", "cat=", f"{named}cat=", "\t", delimiter)
    assert_reads(HEADER + line, dst_ip="192.0.2.10", dst_port=22, action="denied", time=TIME)


@pytest.mark.parametrize(
    ("subtype", "rating", "act", "expected"),
    [
        ("url", 1, "alert", {"kind": "firewall", "action": "allowed"}),
        ("vulnerability", 5, "reset-both", {"kind": "ids", "severity": "critical", "signature": "RCE(1)"}),
    ],
)
def test_panos_keeps_its_own_scale_in_cef(subtype, rating, act, expected):
    fields = f"src=203.0.113.9 dst=192.0.2.10 act={act} cat=RCE(1)"
    assert_reads(f"CEF:0|Palo Alto Networks|PAN-OS|10.1.0|{subtype}|THREAT|{rating}|{fields}", **expected)


def test_an_ecs_score_can_be_text():
    document = {"@timestamp": TIME, "event": {"kind": "alert", "severity": "73"}}
    assert_reads(json.dumps(document), severity="high")


def test_ftd_takes_the_first_packets_time_only_without_a_header():
    line = "%FTD-1-430001: FirstPacketSecond: 2026-03-01T09:00:00Z, SrcIP: 203.0.113.9, Priority: 1"
    assert_reads(line, time="2026-03-01T09:00:00Z")
    assert_reads(HEADER + line, time=TIME)
