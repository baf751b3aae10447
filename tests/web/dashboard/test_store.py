import json

import pytest

from stream_app.settings import Settings
from stream_app.web.dashboard import sensors, views
from stream_app.web.dashboard.store import Store
from tests.web.samples import alert, at, encode, forecast

EVERYTHING = views.Query()


def store_of(forecasts=(), alerts=(), **settings):
    store = Store(Settings(**settings), clock=lambda: at(10))
    for record in forecasts:
        store.add_forecast(encode(record))
    for record in alerts:
        store.add_alert(encode(record))
    return store


def zone_names(store, query=EVERYTHING):
    return [item["zone"] for item in views.zone_list(store, query)["items"]]


def test_zones_rank_by_open_threat_and_then_by_nearness_to_their_own_threshold():
    zones = [forecast("calm", situation=5), forecast("busy", situation=60), forecast("surging", situation=10)]
    zones += [forecast("strict", situation=45, threshold=50), forecast("breached", situation=8)]
    alerts = [alert("surging", severity="low"), alert("breached", severity="critical")]
    alerts += [alert("calm", kind="sensor_silent", sensor="fw", severity="critical")]
    assert zone_names(store_of(zones, alerts)) == ["breached", "surging", "strict", "busy", "calm"]


def test_a_search_ignores_case_and_is_paged():
    store = store_of([forecast(name) for name in ("DMZ-a", "dmz-b", "dmz-c", "office")])
    assert zone_names(store, views.Query(search="Dmz", offset=1, limit=1)) == ["dmz-b"]
    assert views.zone_list(store, views.Query(search="Dmz", limit=1))["total"] == 3


def test_the_counts_leave_out_the_whole_network_and_zones_without_data():
    zones = [forecast(name, 9, situation=90) for name in ("all", "hot")]
    zones += [forecast("rising", 9, p_breach=0.6), forecast("dark", 9, situation=0, missing=True)]
    status = views.status(store_of([*zones, forecast("stopped", 2, situation=90)]))
    assert status["levels"] == {"critical": 1, "low": 1}
    names = ("zones", "at_threshold", "heading_for_threshold", "zones_missing", "zones_behind")
    assert [status[name] for name in names] == [4, 1, 1, 1, 1]


def test_a_warned_zone_has_a_breach_forecast_only_while_it_reports_and_is_below_its_threshold():
    zones = [forecast("warned", 9), forecast("all", 9), forecast("hot", 9, situation=90), forecast("gone", 2)]
    alerts = [alert(record.zone, kind="forecast") for record in zones]
    assert views.status(store_of(zones, alerts))["heading_for_threshold"] == 1


def test_accuracy_is_measured_on_the_history():
    values = [50, 32, 38, 26]  # each but the first was expected to be 30, give or take 5
    store = store_of([forecast(window=n, situation=value) for n, value in enumerate(values)])
    assert views.zone_detail(store, "dmz")["accuracy"] == {"scored": 3, "error": 14 / 3, "coverage": 2 / 3}


def test_a_sensor_is_summed_over_zones_but_not_over_repeats():
    records = [forecast(zone, 9, sensors={"fw": 5}) for zone in ("dmz", "office", "all", "dmz")]
    (sensor,) = views.sensor_list(store_of(records), EVERYTHING)["items"]
    assert sensor["trend"][-2:] == [0, 10]


def test_a_sensor_known_only_from_its_incident_is_listed_first():
    silent = alert(kind="sensor_silent", sensor="z-ids")
    items = views.sensor_list(store_of([forecast(sensors={"fw": 5})], [silent]), EVERYTHING)["items"]
    assert [(item["sensor"], item["health"]) for item in items] == [("z-ids", "sensor_silent"), ("fw", "ok")]


def test_a_sensor_long_without_events_is_not_called_ok():
    store = store_of([forecast(window=0, sensors={"fw": 5}), forecast(window=30)])
    assert views.sensor_list(store, EVERYTHING)["items"][0]["health"] == "quiet"


def test_memory_is_bounded_however_many_names_come(monkeypatch):
    monkeypatch.setattr(sensors, "SENSOR_LIMIT", 3)
    records = [forecast(f"z{n}", window, sensors={f"s{n}": 1}) for n in range(9) for window in range(40)]
    store = store_of(records, max_zones=2, dashboard={"history": 4})
    assert {name: len(zone.track) for name, zone in store.zones.by_name.items()} == {
        "z6": 4,
        "z7": 4,
        "z8": 4,
    }
    assert [len(windows) for windows in store.sensors.events.values()] == [sensors.WINDOWS_KEPT] * 3


def test_a_zone_unheard_of_for_a_day_is_forgotten():
    store = store_of([forecast("retired"), forecast("dmz")])
    store.clock = lambda: at(400)
    store.add_forecast(encode(forecast("dmz", 399)))
    assert zone_names(store) == ["dmz"]


def changed(record, **fields):
    return json.dumps(json.loads(encode(record)) | fields).encode()


@pytest.mark.parametrize(
    "value",
    [
        None,
        b"\xff\x00",
        b"[]",
        b'{"x":' + b"[" * 100_000,
        encode(forecast("NAME")).replace(b"NAME", b"\xff"),
        changed(forecast(), situation="high"),
        changed(forecast(), events=10**400),
        changed(forecast(), window_start="soon"),
        changed(forecast(), window_start="2023-11-14T22:15:00"),
        changed(forecast(), window_end="2001-01-01T00:00:00Z"),
        encode(forecast(window=1_000_000)),
        changed(alert(), time="soon"),
        changed(alert(), opened="2999-01-01T00:00:00Z"),
    ],
    ids=lambda value: str(len(value or b"")),
)
def test_rubbish_is_counted_and_changes_nothing(value):
    store = store_of()
    store.add_forecast(value)
    store.add_alert(value)
    assert (store.unreadable, zone_names(store), store.incidents.open) == (2, [], {})
    store.add_forecast(encode(forecast()))
    assert zone_names(store) == ["dmz"]
