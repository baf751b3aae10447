import pytest

from tests.read.helpers import HEADER, TIME, assert_reads, read, sample

OUTSIDE, INSIDE = "203.0.113.9", "192.0.2.10"


@pytest.mark.parametrize(
    ("prefix", "action"),
    [
        ("[UFW ALLOW]", "allowed"),
        ("[UFW AUDIT]", "allowed"),
        ("nft_accept:", "allowed"),
        ("[LAN_IN-20-A]", "allowed"),
        ("[ALLOW_WEB-default-D]", "denied"),
        ("not allowed:", "denied"),
        ("", "denied"),
    ],
)
def test_netfilters_verdict_is_in_the_prefix(prefix, action):
    assert_reads(HEADER + sample("iptables", "[126140.629122] [UFW BLOCK]", prefix), action=action)


def test_an_icmp_error_is_not_the_packet_that_it_quotes():
    quote = f"ICMP TYPE=3 CODE=3 [SRC={INSIDE} DST=198.51.100.1 LEN=60 PROTO=UDP"
    assert_reads(sample("iptables", "TCP", quote), src_ip=OUTSIDE, dst_port=None, protocol="icmp")


def test_filterlogs_columns_shift_for_ipv6():
    start = "Mar  1 10:00:07 filterlog[7]: 5,,,1003,igb0,match,pass,in,6,0x00,0x0,64,"
    assert_reads(
        f"{start}UDP,17,73,2001:db8::9,2001:db8::1,68,53,73", dst_port=53, action="allowed", sensor=None
    )
    assert_reads(
        f"{start}ICMPv6,58,32,2001:db8::9,2001:db8::1,request,7", dst_ip="2001:db8::1", dst_port=None
    )


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            f"302013: Built outbound TCP connection 7 for outside:{OUTSIDE}/443 ({OUTSIDE}/443) "
            f"to inside:{INSIDE}/1772 (198.51.100.1/1772)",
            {"src_ip": INSIDE, "dst_ip": OUTSIDE, "dst_port": 443, "action": "allowed"},
        ),
        (
            f"302015: Built inbound UDP connection 7 for outside:{OUTSIDE}/99 ({OUTSIDE}/99)(LOCAL\\ann) "
            f"to inside:dns1/53 (dns1/53)",
            {"src_ip": OUTSIDE, "dst_ip": "dns1", "dst_port": 53},
        ),
        (
            f"106100: access-list in denied tcp outside/{OUTSIDE}(99) -> inside/{INSIDE}(22) hit-cnt 12 first hit",
            {"dst_port": 22, "action": "denied", "count": 12},
        ),
        ("313008: Denied IPv6-ICMP type=134, code=0 from fe80::1 on interface wan", {"src_ip": "fe80::1"}),
        (
            f"430001: SrcIP: {OUTSIDE}, DstIP: {INSIDE}, DstPort: 80, Protocol: tcp, Priority: 1, "
            "Message: Traversal, second form, Classification: Web, InlineResult: Would have blocked",
            {"kind": "ids", "severity": "high", "action": "allowed", "signature": "Traversal, second form"},
        ),
        (
            f"430002: AccessControlRuleAction: Block with reset, SrcIP: {OUTSIDE}, DstIP: {INSIDE}",
            {"kind": "firewall", "severity": "low", "action": "denied"},
        ),
    ],
)
def test_cisco_messages(message, expected):
    assert_reads(f"<162>Mar 01 2026 10:00:07 asa1 : %ASA-1-{message}", time=TIME, sensor="asa1", **expected)


def test_a_teardown_does_not_count_again():
    assert read(f"{HEADER}%ASA-6-302014: Teardown TCP connection 7 for a:{OUTSIDE}/1 to b:{INSIDE}/2") is None
    assert read(sample("fortigate", "0000000013", "0000000020")) is None


def test_ciscos_id_can_be_the_programs_name():
    assert_reads(f"<164>1 {TIME} asa1 " + sample("cisco", ": Deny", " - - -  Deny"), dst_port=22)


def test_fortigates_times():
    assert_reads(sample("fortigate", ' tz="+0100"', ""), time=TIME)
    assert_reads(sample("fortigate", '000000000 tz="+0100"', ""), time=TIME)
    assert_reads(
        sample("fortigate", 'eventtime=1772359207000000000 tz="+0100" ', ""), time="2026-03-01T11:00:07Z"
    )


def test_fortigates_quoted_text_cannot_pose_as_a_field():
    line = sample("fortigate") + r' url="/a\" utmaction=allow srcip=198.51.100.1"'
    assert_reads(line, action="denied", src_ip=OUTSIDE)
    assert_reads(line + " stray words", action="denied", src_ip=OUTSIDE, signature="inbound ssh")


def test_fortigates_verdicts_and_detections():
    assert_reads(sample("fortigate", ' utmaction="block"', ""), action="allowed")
    attack = sample(
        "fortigate", '"traffic" subtype="forward"', '"utm" subtype="ips" severity="high" attack="A.B"'
    )
    assert_reads(
        attack.replace("close", "detected"), kind="ids", severity="high", action="allowed", signature="A.B"
    )
    assert read(sample("fortigate", '"traffic"', '"event"')) is None


def test_fortigates_form_with_commas():
    line = f"date=2026-03-01,time=10:00:07,logid=13,type=traffic,srcip={OUTSIDE},action=deny"
    assert_reads(line, time=TIME, src_ip=OUTSIDE, action="denied")


def test_panos_repeats_and_zoned_time():
    assert_reads(sample("panos", "238810,1,", "238810,23,"), count=23)
    assert_reads(sample("panos") + "," * 38 + "2026-03-01T10:00:07.000+02:00", time="2026-03-01T08:00:07Z")


def test_panos_url_logs_are_decisions_and_system_logs_are_ignored():
    line = sample("panos", "vulnerability", "url", "high", "informational", "reset-both", "alert")
    assert_reads(line, kind="firewall", action="allowed")
    assert read("1,2026/03/01 10:00:09,0001,SYSTEM,general,0,2026/03/01 10:00:07,,general") is None


def test_flow_records_without_data_are_ignored():
    assert read("2 111122223333 eni-0a1b - - - - - - - 1772359150 1772359207 - NODATA") is None


@pytest.mark.parametrize(
    ("name", "length"),
    [("iptables", 120), ("filterlog", 60), ("cisco", 24), ("panos", 150), ("cef", 30), ("aws_vpc_flow", 70)],
)
def test_a_line_that_is_cut_short_is_rejected(name, length):
    rejection = read(HEADER + sample(name)[:length])
    assert (rejection.cause, rejection.sensor) == ("malformed", "sensor1")


def test_a_user_name_cannot_pose_as_a_packet_log():
    packet = f"IN=eth0 OUT= SRC={OUTSIDE} DST={INSIDE} LEN=40 PROTO=TCP SPT=1 DPT=22"
    assert read(f"{HEADER}sshd[12]: Invalid user {packet} from 198.51.100.1 port 4") is None
    assert_reads(f"{HEADER}sshd: {packet}", signature="sshd")
