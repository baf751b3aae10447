import json
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stream_app.fold import tally as tally_module
from stream_app.fold.placement import Placer
from stream_app.fold.tally import NAME_LIMIT, Tally, check_times
from stream_app.fold.totals import CONTRIBUTOR_LIMIT, SENSOR_LIMIT, TIERS, is_ordinary
from stream_app.read.event import GRADE_INDEX, GRADES, Event, Events, Grade
from stream_app.read.vocabulary import Vocabularies
from stream_app.settings import Settings

NOW = 1_800_000_000
DETECTION = GRADE_INDEX[Grade("ids", "allowed", "medium")]
NETWORKS = Settings(zones={"dmz": {"networks": ["192.0.2.0/24"]}})

events = st.builds(
    Event,
    time=st.floats(NOW - 1000, NOW),
    grade=st.integers(0, len(GRADES) - 1),
    src_ip=st.sampled_from([None, "198.51.100.1", "198.51.100.2"]),
    dst_ip=st.sampled_from([None, "192.0.2.1", "203.0.113.1"]),
    dst_port=st.sampled_from([None, 0, 22]),
    sensor=st.sampled_from([None, "a"]),
    count=st.sampled_from([1, 1, 7]),
)


def fold(*batches, settings=NETWORKS):
    tally = Tally(Placer(settings), 300)
    for number, batch in enumerate(batches):
        if number % 2 == 0:
            known = Vocabularies()
        tally.add(Events.of(range(len(batch)), batch, known), np.ones(len(batch), bool))
    return tally.drain()


def only_tier(windows):
    ((tier,),) = (totals.zones["default"].tiers.values() for totals in windows.values())
    return tier


@given(st.lists(events, max_size=40), st.randoms(use_true_random=False))
def test_totals_do_not_depend_on_order_or_batches(batch, chance):
    shuffled, cut = chance.sample(batch, len(batch)), chance.randint(0, len(batch))
    merged = fold(shuffled[:cut])
    for window, totals in fold(shuffled[cut:]).items():
        if merged.setdefault(window, totals) is not totals:
            merged[window].merge(totals)
    assert fold(shuffled[:cut], shuffled[cut:]) == fold(batch) == merged


@given(st.lists(events, max_size=40))
def test_totals_equal_a_plain_count(batch):
    sent, ports = Counter(), Counter()
    for event in batch:
        for zone in ("all", "dmz" if event.dst_ip == "192.0.2.1" else "default"):
            sent[event.time // 300, zone, GRADES[event.grade]] += event.count
            if event.dst_port is not None and not is_ordinary(GRADES[event.grade]):
                ports[event.time // 300, zone, event.dst_port] += event.count
    for window, totals in fold(batch).items():
        for name, zone in totals.zones.items():
            for index, tier in zone.tiers.items():
                assert sent.pop((window, name, TIERS[index][0])) == tier.events
                ports.subtract({(window, name, port): count for port, count in tier.ports.items()})
    assert not sent
    assert not any(ports.values())


def test_contributors_are_exact_up_to_the_limit_and_flagged_beyond_it(monkeypatch):
    monkeypatch.setattr(tally_module, "_UNSETTLED_BYTES", 1000)
    within = [Event(NOW, DETECTION, f"host{i}") for i in range(CONTRIBUTOR_LIMIT)] + [Event(NOW, DETECTION)]
    exact = only_tier(fold(within, within))
    assert (set(exact.sources.values()), len(exact.sources), exact.approximate) == (
        {2},
        CONTRIBUTOR_LIMIT,
        False,
    )

    noise = [
        [Event(NOW, DETECTION, f"{n}.{i}" if i % 100 else "heavy") for i in range(1000)] for n in range(20)
    ]
    rough = only_tier(fold(*noise))
    assert (rough.events, rough.sources["heavy"], rough.approximate) == (20_000, 200, True)
    assert len(rough.sources) == CONTRIBUTOR_LIMIT


def test_names_and_sensors_are_bounded_without_losing_events():
    windows = fold(
        [
            Event(NOW, DETECTION, signature="x" * 9000 + str(i), sensor=f"s{i}" + "\x01" * 500)
            for i in range(3000)
        ]
    )
    (totals,) = windows.values()
    assert list(only_tier(windows).signatures) == ["x" * NAME_LIMIT]
    assert len(totals.sensors) == SENSOR_LIMIT + 1
    assert len(json.dumps(totals.zones["default"].sensors)) < 200_000
    assert sum(totals.zones["default"].sensors.values()) == 3000


def test_matches_of_an_ignore_rule_are_counted_apart():
    settings = Settings(ignore=[{"src_ip": ["198.51.100.9"]}])
    (totals,) = fold(
        [Event(NOW, DETECTION, "198.51.100.9", count=5), Event(NOW, DETECTION)], settings=settings
    ).values()
    assert (totals.zones["default"].events, totals.zones["default"].ignored) == (1, 5)


def test_impossible_times_are_rejected_with_a_reason():
    times = [0, NOW + 3600, NOW + 3601, 1e15]
    possible, rejections = check_times(
        Events.of(range(4), [Event(time, DETECTION) for time in times], Vocabularies()), NOW
    )
    assert possible.tolist() == [False, True, False, False]
    assert ["before the year 2000" in rejection.reason for rejection in rejections] == [True, False, False]
