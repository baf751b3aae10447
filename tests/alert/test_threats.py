from tests.engine.bench import ATTACK, CALM, DAY, Bench, events, story, together


def test_one_episode_is_one_incident_that_escalates():
    bench = Bench()
    bench.close(CALM, times=DAY)
    bench.close(events(100), times=2)
    bench.forecaster.probability = 0.9
    bench.close(events(100), times=2)
    bench.forecaster.probability = 0
    bench.close(ATTACK, times=3)
    bench.close(events(100), times=2)
    bench.close(ATTACK)
    bench.close(CALM, times=20)
    assert [(a.state, a.kind, a.severity) for a in bench.alerts] == [
        ("open", "surge", "medium"),
        ("update", "forecast", "high"),
        ("update", "threshold", "critical"),
        ("resolved", "threshold", "critical"),
    ]
    assert {(a.incident, a.opened) for a in bench.alerts} == {
        (bench.alerts[0].incident, bench.alerts[0].time)
    }
    assert len({a.id for a in bench.alerts}) == 4
    assert bench.alerts[-1].search.start == "2026-03-03T00:00:00Z"


def test_the_threshold_learns_nothing_from_a_long_plateau():
    bench = Bench(window="1h")
    assert story(bench.close(events(2000, "high"), times=24 * 40)) == [("open", "threshold")]


def test_a_value_that_hovers_at_the_threshold_keeps_one_incident():
    bench = Bench()
    bench.values([20] * 200)
    assert story(bench.values(([81] + [78] * 10) * 5)) == [("open", "threshold")]
    assert not bench.values([20] * 5)
    assert story(bench.values([20])) == [("resolved", "threshold")]


def test_a_forecast_alert_says_how_probably_and_how_soon():
    bench = Bench()
    bench.forecaster.probability = 0.59
    assert not bench.close(CALM)
    bench.forecaster.probability = 0.7
    (alert,) = bench.close(CALM)
    assert (alert.kind, alert.probability, alert.seconds_to_breach) == ("forecast", 0.7, 1800)
    assert "70% chance of reaching its threshold of 80 within 1h, most likely in about 30m" in alert.summary
    bench.forecaster.probability = 0.5
    assert not bench.close(CALM, times=20)
    bench.forecaster.probability = 0.1
    assert story(bench.close(CALM, times=6)) == [("resolved", "forecast")]


def test_a_model_that_is_warming_up_pages_nobody():
    bench = Bench()
    bench.forecaster.probability, bench.forecaster.warming_up = 0.99, True
    assert not bench.close(CALM, times=5)


def test_a_record_explains_itself():
    bench = Bench(zones={"dmz": {"networks": ["10.0.1.0/24"]}})
    bench.close(CALM, times=DAY)
    (alert,) = bench.close(together(CALM, events(200, "high", "SQL\ninjection", source="192.0.2.7")))
    calm, now = bench.forecasts[-2:]
    assert (alert.time, alert.situation, alert.threshold) == (now.window_end, now.situation, 80)
    assert (alert.expected.p50, alert.events, alert.usual_events) == (calm.situation, 220, 20)
    assert (alert.contributors, alert.new_signatures) == (now.contributors, ["SQL\ninjection"])
    assert 'Led by signature "SQL injection" (100%), source 192.0.2.7 (100%)' in alert.summary
    assert (alert.search.start, alert.search.end) == (now.window_start, now.window_end)
    assert alert.search.filter == {
        "dst_ip": ["10.0.1.0/24"],
        "signature": ["SQL\ninjection"],
        "src_ip": ["192.0.2.7"],
    }


def test_the_filter_selects_a_zone_by_what_put_its_events_there():
    zones = {"out": {"networks": ["203.0.113.0/24"]}, "branch": {"sensors": ["ids-1"]}}
    alerts = Bench(zones=zones).close(dict.fromkeys(["out", "branch", "named", "default"], ATTACK))
    causes = {"signature": ["exploit"], "src_ip": ["203.0.113.9"]}
    assert {alert.zone: alert.search.filter for alert in alerts} == {
        "out": causes,
        "branch": causes | {"sensor": ["ids-1"]},
        "named": causes | {"zone": ["named"]},
        "default": causes,
    }
