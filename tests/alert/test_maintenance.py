from datetime import datetime

import pytest

from stream_app.alert.maintenance import muted_in
from stream_app.alert.window import Window
from stream_app.settings import Settings
from tests.engine.bench import ATTACK, CALM, DAY, Bench, events, story

TUESDAY_NIGHT = {"maintenance": [{"start": "2026-03-03 00:00", "end": "2026-03-03 01:00", "zones": ["dmz"]}]}


def muted_hours(day, timezone="UTC", **plan):
    settings = Settings(timezone=timezone, alerts={"maintenance": [plan]})
    midnight = datetime.fromisoformat(f"{day}T00:00Z").timestamp()
    return [h for h in range(24) if muted_in(Window.at(midnight + h * 3600, 3600, 1), settings).covers("dmz")]


@pytest.mark.parametrize(
    ("day", "timezone", "plan", "hours"),
    [
        ("2026-03-02", "UTC", {"start": "2:30", "end": "04:00"}, [2, 3]),
        ("2026-03-02", "UTC", {"start": "22:00", "end": "24:00"}, [22, 23]),
        ("2026-03-02", "UTC", {"start": "23:00", "end": "02:00", "days": ["Sunday"]}, [0, 1]),
        ("2026-03-02", "UTC", {"start": "02:00", "end": "03:00", "zones": ["lan"]}, []),
        ("2026-03-02", "Europe/Berlin", {"start": "05:00", "end": "06:00"}, [4]),
        ("2026-07-06", "Europe/Berlin", {"start": "05:00", "end": "06:00"}, [3]),
        ("2026-10-25", "Europe/Berlin", {"start": "02:00", "end": "04:00"}, [0, 1, 2]),
        ("2026-03-02", "Asia/Tokyo", {"start": "2026-03-02 10:00", "end": "2026-03-02 11:00"}, [1]),
        ("2026-03-02", "Asia/Tokyo", {"start": "2026-03-02T10:00Z", "end": "2026-03-02T11:00Z"}, [10]),
    ],
)
def test_spans_are_in_local_time(day, timezone, plan, hours):
    assert muted_hours(day, timezone, **plan) == hours


def test_maintenance_mutes_its_zone_alone_and_an_attack_that_outlasts_it_pages():
    bench = Bench(alerts=TUESDAY_NIGHT)
    bench.close({"dmz": CALM, "lan": CALM}, times=DAY)
    assert [a.zone for a in bench.close({"dmz": ATTACK, "lan": ATTACK}, times=12)] == ["lan"]
    assert [r.maintenance for r in bench.forecasts[-2:]] == [True, False]
    (alert,) = bench.close({"dmz": ATTACK, "lan": ATTACK})
    assert (alert.zone, alert.new_signatures) == ("dmz", ["exploit"])


def test_nothing_is_learned_under_maintenance():
    bench = Bench(alerts={"maintenance": [{"start": "00:00", "end": "01:00"}]})
    for _ in range(4):
        bench.close(events(900), times=12)
        bench.close(CALM, times=DAY - 12)
    bench.close(CALM, times=12)
    assert [seen.learn for seen in bench.forecaster.seen[:13]] == [False] * 12 + [True]
    assert not bench.alerts
    assert story(bench.close(events(100))) == [("open", "surge")]


def test_a_sensor_may_rest_under_maintenance_but_must_come_back():
    bench = Bench(watch_sensors=True, alerts=TUESDAY_NIGHT)
    bench.close(CALM, times=DAY)
    assert not bench.close({}, times=14)
    assert story(bench.close({})) == [("open", "sensor_silent")]
