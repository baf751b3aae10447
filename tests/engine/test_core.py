import json
import random

import msgspec
import pytest

from stream_app.engine import SENSORS_KEY, make_forecaster
from stream_app.fold.totals import SensorTotals, TierTotals, ZoneTotals
from stream_app.settings import Settings
from tests.engine.bench import ATTACK, CALM, DAY, MONDAY, Bench, events, story, tier, together


def eventful(seed, windows=60):
    """A zone's totals through calm, an attack and an outage."""
    draw = random.Random(seed)
    for window in range(windows):
        if 40 <= window < 46:
            yield ZoneTotals()
        else:
            attack = events(draw.randrange(50, 90) * (25 <= window < 30), "high", f"exploit {window}")
            yield together(events(draw.randrange(10, 30)), attack)


@pytest.fixture(scope="module")
def forecaster():
    return make_forecaster(Settings())


def test_a_record_describes_its_window():
    bench = Bench(horizon=3, zones={"dmz": {"threshold": 60}})
    bench.close(together(CALM, events(500, kind="firewall", sensor="fw"), ZoneTotals(ignored=2, late=3)))
    (record,) = bench.forecasts
    assert (record.id, record.window_end) == ("dmz/2026-03-02T00:00:00Z", "2026-03-02T00:05:00Z")
    assert (record.events, record.ignored, record.late, record.threshold) == (520, 2, 3, 60)
    assert record.sensors == {"fw": 500, "ids-1": 20}
    assert [step.window_start[11:16] for step in record.forecast] == ["00:05", "00:10", "00:15"]
    assert [(c.value, c.events, c.share) for c in record.contributors.ports] == [("443", 20, 1)]


def test_a_zone_starts_at_its_first_totals_and_then_has_every_window():
    bench = Bench(zones={"idle": {}})
    bench.close({}, times=2)
    bench.close(CALM)
    bench.close({}, times=2)
    assert [(r.zone, r.events) for r in bench.forecasts] == [("dmz", 20), ("dmz", 0), ("dmz", 0)]


def test_a_replayed_window_steps_only_the_zones_that_have_not_had_it():
    bench = Bench(watch_sensors=True)
    bench.close({"a": CALM, "b": CALM})
    behind = bench.engine.dump("b")
    first = bench.close({"a": ATTACK, "b": ATTACK})
    bench.engine.restore("b", behind)
    bench.window -= 1
    assert bench.close({"a": ATTACK, "b": ATTACK}) == first[1:]
    assert [r.zone for r in bench.forecasts] == ["a", "b", "a", "b", "b"]
    assert bench.engine.last_window("b") == bench.engine.last_window(SENSORS_KEY) == bench.window - 1


def test_restarts_change_no_record(forecaster):
    steady, restarted = (Bench(forecaster, watch_sensors=True) for _ in range(2))
    for totals in eventful(1):
        steady.close(totals)
        restarted.close(totals)
        restarted.restart()
    assert {"threshold", "sensor_silent"} <= {alert.kind for alert in steady.alerts}
    assert (restarted.forecasts, restarted.alerts) == (steady.forecasts, steady.alerts)


def test_other_zones_change_no_record():
    alone, among = Bench(), Bench()
    for own, other in zip(eventful(1), eventful(2), strict=True):
        alone.close(own)
        among.close({"a": other, "dmz": own, "z": other})
    assert alone.alerts
    assert [r for r in among.forecasts if r.zone == "dmz"] == alone.forecasts
    assert [a for a in among.alerts if a.zone == "dmz"] == alone.alerts


def test_the_whole_network_raises_alerts_only_when_asked():
    networks = {"dmz": {"networks": ["10.0.1.0/24"]}, "lab": {"alerts": False}}
    attacks = {"all": ATTACK, "dmz": ATTACK, "lab": ATTACK}
    assert [a.zone for a in Bench(zones=networks).close(attacks)] == ["dmz"]
    assert [a.zone for a in Bench(zones=networks | {"all": {"alerts": True}}).close(attacks)] == [
        "all",
        "dmz",
    ]


def test_turning_a_zones_alerts_off_closes_its_incident():
    bench = Bench()
    bench.close(ATTACK)
    bench.settings = Settings(zones={"dmz": {"alerts": False}})
    bench.restart()
    assert story(bench.close(ATTACK, times=3)) == [("resolved", "threshold")]


def test_only_an_unconfigured_zone_retires_and_its_incident_resolves():
    bench = Bench(zones={"dmz": {}})
    bench.close({"dmz": CALM, "guest": ATTACK})
    bench.window += 30 * DAY - 1
    bench.close({})
    assert not bench.retired
    (alert,) = bench.close({})
    assert (alert.zone, alert.state, bench.retired) == ("guest", "resolved", ["guest"])
    assert list(bench.engine.keys()) == ["dmz"]


def test_a_series_is_published_on_its_own_scale_and_times():
    bench = Bench(window="1d", alerts={"threshold": -0.001})
    values = [-5e6, None, -0.0005]
    closed = [bench.engine.close_values(MONDAY + 7 + 86_400 * n, {"z": v}) for n, v in enumerate(values)]
    records = [c.forecasts[0] for c in closed]
    assert [(r.situation, r.missing) for r in records] == [(-5e6, False), (0, True), (-0.0005, False)]
    assert records[2].window_start == "2026-03-04T00:00:07Z"
    assert [story(c.alerts) for c in closed] == [[], [], [("open", "threshold")]]


def test_resetting_a_model_keeps_the_incident():
    bench = Bench()
    bench.close(CALM, times=30)
    bench.close(ATTACK)
    bench.engine.reset_model("dmz")
    bench.close({})
    assert bench.forecasts[-1].forecast[0].p50 == 0
    described = json.loads(json.dumps(bench.engine.describe("dmz")))
    assert described["threats"]["incident"]["id"] == bench.alerts[0].incident
    assert described["values"][-2:] == [bench.forecasts[-2].situation, None]


def test_state_is_bounded_whatever_the_logs_hold():
    bench, largest = Bench(watch_sensors=True), 0
    for window in range(DAY + 30):
        names = [f"{window}-{n}".ljust(256, "\U0001f525") for n in range(40)]
        signatures = dict.fromkeys(names, 1)
        bench.close(ZoneTotals({tier("high"): TierTotals(40, signatures=signatures)}, signatures))
        bench.close({}, sensors={name: SensorTotals(1, name[:128]) for name in names})
        largest = max(largest, len(bench.engine.dump("dmz")))
    assert largest < 12_000
    assert len(bench.engine.dump(SENSORS_KEY)) < 700_000
    assert len(msgspec.json.encode(bench.alerts[0])) < 100_000
