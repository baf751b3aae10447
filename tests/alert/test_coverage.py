from stream_app.fold.totals import SensorTotals, ZoneTotals
from tests.engine.bench import ATTACK, CALM, DAY, Bench, events, story, together


def steady():
    bench = Bench()
    bench.close(CALM, times=30)
    return bench


def test_an_outage_is_not_learned_and_resolves_nothing():
    bench = steady()
    bench.close(ATTACK)
    assert not bench.close({}, times=50)
    assert all(record.missing for record in bench.forecasts[31:])
    assert {seen.value for seen in bench.forecaster.seen[31:]} == {None}
    assert story(bench.close(CALM, times=6)) == [("resolved", "threshold")]


def test_a_zone_is_empty_and_not_missing_while_its_sensor_reports_elsewhere():
    bench = steady()
    bench.close({}, sensors={"ids-1": SensorTotals(5, "lan")})
    assert not bench.forecasts[-1].missing
    assert bench.forecaster.seen[-1].value == 0


def test_a_window_whose_events_all_came_late_is_missing():
    bench = steady()
    bench.close(ZoneTotals(late=20), sensors={"ids-1": SensorTotals(late=20, clock_offset_s=-900)})
    assert bench.forecasts[-1].missing


def test_a_zone_with_other_events_is_still_assessed():
    assert story(steady().close(events(200, "high", sensor="ids-2"))) == [("open", "threshold")]


def test_an_incident_stays_open_while_an_established_sensor_is_silent():
    bench, packets = Bench(), events(50, kind="firewall", action="denied", sensor="fw")
    bench.close(together(CALM, packets), times=DAY)
    bench.close(together(ATTACK, packets))
    assert not bench.close(packets, times=50)
    assert story(bench.close(together(CALM, packets), times=6)) == [("resolved", "threshold")]


def test_a_sensor_that_only_reported_the_attack_holds_nothing_open():
    bench = steady()
    bench.close(together(CALM, events(200, "high", sensor="ids-2")), times=40)
    assert story(bench.close(CALM, times=6)) == [("resolved", "threshold")]


def test_a_sporadic_sensors_silence_is_calm():
    bench = Bench()
    for window in range(DAY):
        bench.close(CALM if window % 3 == 0 and window < 200 else {})
    assert not any(record.missing for record in bench.forecasts)


def test_a_sensor_gone_for_good_leaves_its_zone_missing_for_a_day():
    bench = steady()
    bench.close({}, times=DAY + 5)
    assert [record.missing for record in bench.forecasts[30:]] == [True] * DAY + [False] * 5


def test_passing_sensor_names_do_not_displace_a_steady_sensor():
    bench = steady()
    for window in range(5):
        bench.close(ZoneTotals(sensors={f"{window}-{n}": 1 for n in range(30)}))
    bench.close({})
    assert bench.forecasts[-1].missing
