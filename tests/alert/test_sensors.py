import numpy as np
import pytest

from stream_app.fold.totals import SensorTotals
from tests.engine.bench import CALM, DAY, Bench, events, story


def watching(**settings):
    bench = Bench(watch_sensors=True, **settings)
    bench.close({"dmz": CALM, "lan": CALM}, times=30)
    return bench


def mistimed(offset_s, count=10):
    late = count * (offset_s < 0)
    return {"ids-1": SensorTotals(0, "dmz", late, count - late, offset_s)}


def test_a_steady_sensor_that_stops_raises_one_alert_for_all_its_zones():
    bench = watching()
    assert not bench.close({}, times=2)
    (opened,) = bench.close({}, times=50)
    assert (opened.kind, opened.sensor, opened.usual_events) == ("sensor_silent", "ids-1", 40)
    assert "nothing for 15m" in opened.summary
    (resolved,) = bench.close(CALM)
    assert (resolved.state, resolved.incident) == ("resolved", opened.incident)


def test_sensors_that_stop_together_have_their_own_incidents():
    bench = Bench(watch_sensors=True)
    bench.close({}, times=30, sensors={"a": SensorTotals(9), "b": SensorTotals(9)})
    assert len({alert.incident for alert in bench.close({}, times=3)}) == 2


def test_an_engine_that_does_not_watch_sensors_says_nothing():
    bench = Bench()
    bench.close(CALM, times=30)
    assert not bench.close({}, times=30)


@pytest.mark.parametrize("rate", [0.1, 1, 2])
def test_a_sporadic_sensor_raises_nothing(rate):
    bench = Bench(watch_sensors=True)
    for count in np.random.default_rng(3).poisson(rate, 3 * DAY).tolist() + [0] * 50:
        bench.close(events(count))
    assert not bench.alerts


def test_a_sensor_that_dwindles_first_gets_longer():
    bench = watching()
    bench.close(events(2), times=3)
    assert not bench.close({}, times=23)
    assert story(bench.close({})) == [("open", "sensor_silent")]


def test_one_outage_is_no_habit_but_nights_are():
    bench, nights = watching(), []
    for _ in range(4):
        nights.append(len(bench.close({}, times=DAY // 2)))
        bench.close(CALM, times=DAY // 2)
    assert nights == [1, 1, 0, 0]
    assert story(bench.close({}, times=DAY)) == [("open", "sensor_silent")]


def test_a_sensor_silent_since_history_pages_when_live_data_begins():
    bench = watching()
    bench.close({}, times=5, historic=True)
    assert [(a.state, a.historic) for a in bench.close({}, times=5)] == [("resolved", True), ("open", False)]


def test_a_sensor_gone_for_30_days_is_forgotten():
    bench = watching()
    bench.close({}, times=3)
    bench.window += 30 * DAY
    assert story(bench.close({}, times=5)) == [("resolved", "sensor_silent")]


@pytest.mark.parametrize(
    ("offset_s", "settings", "timezone", "words"),
    [
        (-5 * 3600 - 4, {}, "UTC-05:00", "arrive 5h4s late"),
        (19_798, {}, "UTC+05:30", "in the future"),
        (-3601, {"timezone": "Europe/Berlin"}, "UTC+00:00", "set its timezone"),
        (3600, {"sensors": {"IDS-1": {"timezone": "Asia/Tokyo"}}}, "UTC+10:00", "set its timezone"),
        (-600, {}, None, "raise grace"),
        (-365 * 86_400, {}, None, "Check its clock"),
    ],
)
def test_a_wrong_clock_gives_its_offset_and_likely_time_zone(offset_s, settings, timezone, words):
    bench = watching(**settings)
    (alert,) = bench.close({}, times=20, sensors=mistimed(offset_s))
    assert (alert.kind, alert.clock_offset_s, alert.likely_timezone) == ("sensor_clock", offset_s, timezone)
    assert words in alert.summary
    assert story(bench.close(CALM, times=6)) == [("resolved", "sensor_clock")]


def test_stragglers_are_no_wrong_clock_but_a_flood_of_late_events_is():
    bench = watching()
    bench.close({}, sensors=mistimed(-400))
    bench.close(CALM, times=20, sensors={"ids-1": SensorTotals(20, "dmz", late=1, clock_offset_s=-400)})
    assert not bench.alerts
    assert story(bench.close({}, sensors=mistimed(-400, count=500))) == [("open", "sensor_clock")]
