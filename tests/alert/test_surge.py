from math import cos, tau

import numpy as np

from tests.engine.bench import CALM, DAY, Bench, events, story, together


def packets(count):
    return events(count, kind="firewall", action="denied")


def play(bench, counts):
    return [alert for count in counts for alert in bench.close(events(int(count)))]


def test_a_surge_far_below_the_threshold_is_reported():
    bench = Bench()
    bench.close(CALM, times=DAY)
    assert not bench.close(events(55))
    (alert,) = bench.close(events(900))
    assert (alert.kind, alert.severity, alert.events, alert.usual_events) == ("surge", "high", 900, 20)
    assert alert.situation < 40
    assert alert.summary.startswith("dmz had 900 detections in 5m, against a usual peak of 20.")


def test_a_young_zone_needs_a_greater_surge():
    for count, expected in ((100, []), (150, [("open", "surge")])):
        bench = Bench()
        bench.close(CALM, times=30)
        assert story(bench.close(events(count), times=50)) == expected


def test_noisy_daily_cycles_raise_nothing():
    rates = [200 - 180 * cos(tau * window / DAY) for window in range(7 * DAY)]
    random = np.random.default_rng(1)
    assert not play(Bench(), random.poisson(rates * random.lognormal(0, 0.4, len(rates))))


def test_a_handful_of_events_in_a_quiet_zone_is_no_surge():
    assert not play(Bench(), [1, 0, 0] * DAY + [25])


def test_a_busy_firewall_hides_no_surge_of_detections_and_allowed_traffic_is_none():
    bench = Bench()
    bench.close(together(CALM, packets(50_000)), times=DAY)
    assert not bench.close(together(CALM, packets(50_000), events(10**7, kind="firewall")))
    assert "200 detections" in bench.close(together(events(200), packets(50_000)))[0].summary


def test_a_ramp_too_slow_to_notice_from_window_to_window_is_reported():
    bench = Bench()
    bench.close(CALM, times=3 * DAY)
    assert story(play(bench, 20 * 1.004 ** np.arange(2 * DAY)))[0] == ("open", "surge")


def test_a_higher_level_takes_days_to_become_usual():
    bench = Bench()
    bench.close(CALM, times=3 * DAY)
    assert story(bench.close(events(400), times=3 * DAY)) == [("open", "surge")]
    assert story(bench.close(events(400), times=7 * DAY)) == [("resolved", "surge")]


def test_one_attack_does_not_hide_the_next():
    bench = Bench()
    for _ in range(3):
        bench.close(CALM, times=DAY + 50)
        assert story(bench.close(events(400), times=10)) == [("open", "surge")]


def test_the_stages_of_an_intrusion_are_one_incident():
    bench = Bench()
    bench.close(CALM, times=DAY)
    assert story(play(bench, [400, *[20] * 11, 400, *[20] * 12])) == [
        ("open", "surge"),
        ("resolved", "surge"),
    ]


def test_a_series_surges_on_any_scale():
    usual = -1000 + 5 * np.random.default_rng(2).normal(size=2 * DAY)
    assert story(Bench().values([*usual.tolist(), -500])) == [("open", "surge")]


def test_the_greater_of_two_surges_is_reported():
    bench = Bench()
    bench.close(together(CALM, packets(100)), times=DAY)
    (alert,) = bench.close(together(events(70), packets(5000)))
    assert (alert.severity, alert.usual_events) == ("high", 100)


def test_a_surge_on_the_first_day_hides_none_on_the_second():
    bench = Bench()
    play(bench, [20] * 50 + [900] * 3 + [20] * DAY)
    assert story(bench.close(events(100))) == [("open", "surge")]
