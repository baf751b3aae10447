from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_app.fold.networks import NO_MATCH, NetworkMap
from stream_app.fold.placement import IGNORED_TIER, Placer
from stream_app.fold.totals import TIERS
from stream_app.read.event import GRADE_INDEX, Event, Events, Grade
from stream_app.read.vocabulary import Vocabularies
from stream_app.settings import Settings

MARCH_FIRST = 1_772_323_200
LOW = GRADE_INDEX[Grade("ids", "denied", "low")]
ZONES = {
    "campus": {"networks": ["10.0.0.0/8"]},
    "dmz": {"networks": ["10.0.1.0/24", "2001:db8:1::/48"]},
    "branch": {"sensors": ["FW-Branch"]},
}


def place(settings, time=MARCH_FIRST, **fields):
    zone, names, tier = Placer(Settings(**settings)).place(
        Events.of([0], [Event(time, LOW, **fields)], Vocabularies())
    )
    return names[zone[0]], None if tier[0] == IGNORED_TIER else TIERS[tier[0]]


@pytest.mark.parametrize(
    ("fields", "zone"),
    [
        ({"zone": "own", "dst_ip": "10.0.1.1"}, "own"),
        ({"zone": "all", "dst_ip": "10.0.1.1"}, "dmz"),
        ({"zone": "a\nb"}, "a b"),
        ({"dst_ip": "10.0.1.1", "src_ip": "10.9.9.9"}, "dmz"),
        ({"dst_ip": "203.0.113.1", "src_ip": "10.9.9.9", "sensor": "fw-branch"}, "campus"),
        ({"dst_ip": "2001:DB8:1::5"}, "dmz"),
        ({"dst_ip": "::ffff:10.0.1.1"}, "dmz"),
        ({"dst_ip": "mail-server", "sensor": "fw-branch"}, "branch"),
        ({"dst_ip": "10.0.1.1\x00"}, "default"),
        ({}, "default"),
    ],
)
def test_the_zone_is_its_own_then_by_destination_source_and_sensor(fields, zone):
    assert place({"zones": ZONES}, **fields)[0] == zone


def test_the_more_important_end_sets_the_importance():
    assets = [
        {"networks": ["10.0.0.0/8"], "importance": "low"},
        {"networks": ["10.0.1.5"], "importance": "critical"},
    ]
    found = [
        place({"assets": assets}, src_ip=source, dst_ip=target)[1][1]
        for source, target in [("10.0.1.5", "10.2.2.2"), ("203.0.113.1", "10.2.2.2"), (None, "203.0.113.1")]
    ]
    assert found == ["critical", "low", "normal"]


def test_an_override_changes_only_the_severity_of_matching_signatures():
    settings = {"overrides": [{"signature": "et [scan]*", "severity": "critical"}]}
    assert place(settings, signature="ET [SCAN] sweep")[1][0] == Grade("ids", "denied", "critical")
    assert place(settings, signature="ET s sweep")[1][0] == Grade("ids", "denied", "low")


def test_an_ignore_rule_needs_all_its_conditions_and_expires_by_event_time():
    rule = {"src_ip": ["10.0.0.0/24"], "dst_port": [22], "expires": "2026-03-01"}
    settings = {"ignore": [rule], "timezone": "Europe/Berlin"}
    assert place(settings, MARCH_FIRST + 23 * 3600 - 1, src_ip="10.0.0.1", dst_port=22)[1] is None
    assert place(settings, MARCH_FIRST + 23 * 3600, src_ip="10.0.0.1", dst_port=22)[1]
    assert place(settings, src_ip="10.0.0.1", dst_port=23)[1]


@given(st.lists(st.tuples(st.ip_addresses(), st.integers(0, 32)), min_size=1, max_size=8), st.ip_addresses())
def test_the_most_specific_network_wins(seeds, stranger):
    known = list({ip_network((address, bits), strict=False): None for address, bits in seeds})
    table = NetworkMap((network, number) for number, network in enumerate(known))
    for address in (stranger, *(address for address, _ in seeds)):
        address = ip_address(getattr(address, "ipv4_mapped", None) or address)
        holders = [(network.prefixlen, number) for number, network in enumerate(known) if address in network]
        assert table.number(str(address)) == max(holders, default=(0, NO_MATCH))[1]
