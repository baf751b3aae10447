from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.fold.situation import WEIGHTS, assess, contributors, level_of
from stream_app.fold.totals import IMPORTANCES, TIERS, TierTotals
from stream_app.read.event import SEVERITIES
from tests.engine.bench import events, tier, together

THRESHOLD = 80
PACKET = {"kind": "firewall", "action": "denied"}
seeded = settings(derandomize=True, deadline=None, max_examples=200)
tiers = st.integers(0, len(TIERS) - 1)
mixes = st.dictionaries(tiers, st.integers(1, 10**12), max_size=12)


def value(counts, window_s=300):
    return assess({index: TierTotals(count) for index, count in counts.items()}, window_s).value


def plus(counts, index, more):
    return counts | {index: counts.get(index, 0) + more}


def rises(values):
    return values == sorted(set(values))


@seeded
@given(mixes, st.sampled_from([1, 300, 86_400]))
def test_the_value_is_within_the_scale(counts, window_s):
    assert 0 <= value(counts, window_s) <= 100


@seeded
@given(mixes, tiers, st.integers(1, 10**6))
def test_more_events_never_lower_it(counts, index, more):
    assert value(plus(counts, index, more)) >= value(counts)


@seeded
@given(mixes, tiers, tiers, st.integers(1, 10**6))
def test_making_some_events_graver_never_lowers_it(counts, one, other, count):
    lighter, graver = sorted((one, other), key=WEIGHTS.__getitem__)
    assert value(plus(counts, graver, count)) >= value(plus(counts, lighter, count))


@pytest.mark.parametrize("count", [1, 30, 1000])
@pytest.mark.parametrize("grade", [{}, {"action": "denied"}, PACKET])
def test_it_rises_with_severity_and_importance(grade, count):
    assert rises([value({tier(severity, **grade): count}) for severity in SEVERITIES])
    assert rises([value({tier(importance=importance, **grade): count}) for importance in IMPORTANCES])


@pytest.mark.parametrize("severity", SEVERITIES)
def test_a_blocked_attack_is_lower_than_one_that_got_through(severity):
    assert value({tier(severity, action="denied"): 20}) < value({tier(severity): 20})


def test_volume_counts_on_a_log_scale():
    values = [value({tier(**PACKET): 10**power}) for power in range(1, 7)]
    assert all(2 < after - before < 6 for before, after in pairwise(values))


@seeded
@given(mixes)
def test_ordinary_traffic_adds_nothing(counts):
    assert value(plus(counts, tier(kind="firewall", importance="critical"), 10**9)) == value(counts)


def test_an_empty_window_is_zero():
    assert value({}) == value({tier(): 0}) == 0


@pytest.mark.parametrize("window_s", [1, 300])
def test_no_flood_reaches_the_threshold_on_any_assets(window_s):
    flood = {tier(s, importance=i, **PACKET): 10**15 for s in SEVERITIES for i in IMPORTANCES}
    noise = {tier(s, importance=i): 10**15 for s in ("info", "low") for i in IMPORTANCES}
    assert value(flood | noise, window_s) < THRESHOLD


@pytest.mark.parametrize("importance", IMPORTANCES)
def test_one_critical_detection_stands_out_of_a_flood(importance):
    flood = together(*(events(10**6, signature="deny", importance=i, **PACKET) for i in IMPORTANCES))
    zone = together(flood, events(1, "critical", "implant", source="192.0.2.1", importance=importance))
    situation = assess(zone.tiers, 300)
    assert situation.value > assess(flood.tiers, 300).value + 20
    top = contributors(zone.tiers, situation)
    assert [(c.value, c.events) for c in top.signatures] == [("implant", 1), ("deny", 4 * 10**6)]
    assert top.sources[0].value == "192.0.2.1"
    assert sum(c.share for c in top.signatures) == pytest.approx(1, abs=1e-3)


def test_a_run_of_high_detections_passes_the_threshold_and_a_few_do_not():
    assert value({tier("high"): 3}) < THRESHOLD <= value({tier("high"): 20})


@seeded
@given(mixes, st.integers(2, 1000))
def test_a_rate_means_the_same_in_any_window(counts, times):
    longer = {index: count * times for index, count in counts.items()}
    assert value(longer, 60 * times) == pytest.approx(value(counts, 60), abs=0.011)


def test_equal_contributors_come_in_the_order_of_their_keys():
    parts = [events(4, source=f"192.0.2.{host}", severity=s) for host in range(8) for s in ("low", "high")]
    tops = []
    for zone in (together(*parts), together(*reversed(parts))):
        tops.append(contributors(zone.tiers, assess(zone.tiers, 300)))
    assert tops[0] == tops[1]
    assert [(c.value, c.share) for c in tops[0].sources] == [(f"192.0.2.{n}", 0.125) for n in range(5)]


def test_trimmed_contributors_are_flagged():
    trimmed = {tier(): TierTotals(9, approximate=True)}
    assert contributors(trimmed, assess(trimmed, 300)).approximate


def test_each_level_spans_a_fifth_of_the_scale():
    levels = [level_of(v) for v in (0, 19.99, 20, 41.7, 79.99, 80, 100)]
    assert levels == ["calm", "calm", "low", "moderate", "high", "critical", "critical"]
