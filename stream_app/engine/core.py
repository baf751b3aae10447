"""Steps zones through windows: assess, forecast, alert."""

from collections import ChainMap
from collections.abc import Callable, KeysView, Mapping
from typing import Any, NamedTuple

import msgspec

from stream_app.alert.incident import Reporter
from stream_app.alert.maintenance import muted_in
from stream_app.alert.sensors import RETIRE_AFTER_S, SensorHealth
from stream_app.alert.threats import Evidence, Threats
from stream_app.alert.window import Window, fingerprint
from stream_app.engine.state import RECENT_VALUES, SENSORS_KEY, ZoneState
from stream_app.fold.situation import SCALE, assess, contributors, level_of
from stream_app.fold.totals import WindowTotals, ZoneTotals
from stream_app.forecast import Forecast, Forecaster, Observation, ZoneModel
from stream_app.records import AlertRecord, Band, Contributors, ForecastRecord, ForecastStep, ModelStatus
from stream_app.settings import Settings
from stream_app.stored import pack, unpack
from stream_app.times import duration_text

_HEALTH = msgspec.msgpack.Decoder(SensorHealth)
_ZONE = msgspec.msgpack.Decoder(tuple[ZoneState, bytes])
_NO_EVENTS = ZoneTotals()
_NOT_YET_FORECAST = ModelStatus(warming_up=True, relative_error=None, state="ok")


class Closed(NamedTuple):
    """What one window produced."""

    forecasts: list[ForecastRecord]
    alerts: list[AlertRecord]
    retired: list[str]
    """Zones that were forgotten, whose stored state can go."""


def make_forecaster(settings: Settings, bounds: tuple[float, float] | None = SCALE) -> Forecaster:
    """A forecaster that engines can share. For `Engine.close_values`, give no bounds."""
    return Forecaster(
        settings.model,
        window_s=settings.window_s,
        horizon=settings.horizon,
        timezone=settings.timezone,
        bounds=bounds,
    )


class Engine:
    """One share of the zones. A zone's records depend only on its own totals and on the sensors heard."""

    def __init__(
        self,
        settings: Settings,
        forecaster: Forecaster,
        watch_sensors: bool = True,
        new_threats: Callable[[], Threats] = Threats,
    ) -> None:
        self._settings, self._forecaster, self._watch_sensors = settings, forecaster, watch_sensors
        self._new_threats = new_threats
        self._zones: dict[str, ZoneState] = {}
        self._models: dict[str, ZoneModel] = {}
        self._health: SensorHealth | None = None

    def close(self, window: int, totals: WindowTotals, historic: bool = False) -> Closed:
        """Step each zone that is known or in `totals`, unless it has been through `window` already."""
        settings = self._settings
        now = Window.at(window * settings.window_s, settings.window_s, settings.horizon, historic)
        muted = muted_in(now, settings)
        # A sensor whose events all came late has shown nothing of this window.
        heard = {fingerprint(name) for name, sensor in totals.sensors.items() if sensor.events}
        closed = Closed([], [], [])
        for name in sorted(self._zones.keys() | totals.zones.keys()):
            zone, own = self._zone(name, now), totals.zones.get(name, _NO_EVENTS)
            if zone.window >= window:
                continue
            if own is not _NO_EVENTS:
                zone.last_event = window
            elif window - zone.last_event > now.count(RETIRE_AFTER_S) and name not in settings.zones:
                self._retire(name, now, closed)
                continue
            situation = assess(own.tiers, settings.window_s)
            record = self._record(name, now, situation.value, muted.covers(name))
            record.contributors = contributors(own.tiers, situation)
            record.events, record.ignored, record.late = own.events, own.ignored, own.late
            record.sensors = dict(sorted(own.sensors.items()))
            record.missing = zone.coverage.is_missing(now, own.sensors, heard)
            closed.forecasts.append(record)
        self._forecast_and_judge(now, closed, totals.zones)
        if self._watch_sensors:
            self._health = self._health or SensorHealth(window - 1)
            if self._health.window < window:
                closed.alerts.extend(self._health.watch(settings, now, totals.sensors, muted))
        return closed

    def close_values(self, time: float, values: Mapping[str, float | None]) -> Closed:
        """Step the named zones through the window that starts at `time`. None is a missing value."""
        now = Window.at(time, self._settings.window_s, self._settings.horizon)
        muted, closed = muted_in(now, self._settings), Closed([], [], [])
        for name, value in sorted(values.items()):
            if self._zone(name, now).window < now.number:
                record = self._record(name, now, float(value or 0), muted.covers(name))
                record.missing = value is None
                closed.forecasts.append(record)
        self._forecast_and_judge(now, closed, None)
        return closed

    def keys(self) -> KeysView[str]:
        """Everything that has state: zones, and `SENSORS_KEY`."""
        return ChainMap[str, Any](self._zones, {SENSORS_KEY: None} if self._health else {}).keys()

    def last_window(self, key: str) -> int:
        return self._state(key).window

    def dump(self, key: str) -> bytes:
        if key == SENSORS_KEY:
            return pack(self._state(key))
        return pack((self._zones[key], self._forecaster.dump(self._models[key])))

    def restore(self, key: str, stored: bytes) -> None:
        """Take up what `dump` gave. If it cannot be read, raise `UserError` and change nothing."""
        if key == SENSORS_KEY:
            self._health = unpack(stored, _HEALTH)
            return
        zone, model = unpack(stored, _ZONE)
        self._models[key] = self._forecaster.load(model)
        self._zones[key] = zone

    def describe(self, key: str) -> dict[str, Any]:
        """The state under `key`, for an operator, ready to be written as JSON."""
        described: dict[str, Any] = msgspec.to_builtins(self._state(key), str_keys=True)
        return described

    def reset_model(self, zone: str) -> None:
        """Start a new model, with no history. The zone's incident and what it knows as normal stay."""
        self._state(zone)
        self._models[zone] = self._forecaster.start()

    def _state(self, key: str) -> ZoneState | SensorHealth:
        return self._health if key == SENSORS_KEY and self._health else self._zones[key]

    def _zone(self, name: str, now: Window) -> ZoneState:
        if name not in self._zones:
            self._zones[name] = ZoneState(now.number - 1, last_event=now.number, threats=self._new_threats())
            self._models[name] = self._forecaster.start()
        return self._zones[name]

    def _record(self, zone: str, now: Window, value: float, maintenance: bool) -> ForecastRecord:
        return ForecastRecord(
            id=f"{zone}/{now.start}",
            zone=zone,
            window_start=now.start,
            window_end=now.end,
            events=0,
            situation=value,
            level=level_of(value),
            threshold=self._settings.threshold_of(zone),
            forecast=[],
            contributors=Contributors(),
            model=_NOT_YET_FORECAST,
            maintenance=maintenance,
        )

    def _forecast_and_judge(
        self, now: Window, closed: Closed, totals: Mapping[str, ZoneTotals] | None
    ) -> None:
        if not closed.forecasts:
            return
        forecasts = self._forecaster.step(
            [self._models[record.zone] for record in closed.forecasts],
            [
                Observation(now.start_s, None if r.missing else r.situation, r.threshold, not r.maintenance)
                for r in closed.forecasts
            ],
        )
        for record, forecast in zip(closed.forecasts, forecasts, strict=True):
            _add_forecast(record, forecast, now)
            zone, assessed = self._zones[record.zone], not (record.missing or record.maintenance)
            zone.values += [None] * min(now.number - zone.window - 1, RECENT_VALUES)
            zone.values.append(record.situation if assessed else None)
            del zone.values[:-RECENT_VALUES]
            zone.window = now.number
            if assessed and self._settings.raises_alerts(record.zone):
                tiers = None if totals is None else totals.get(record.zone, _NO_EVENTS).tiers
                seen = Evidence(now, record, forecast, zone.values, zone.coverage, tiers)
                closed.alerts.extend(zone.threats.judge(self._settings, seen))
            elif assessed:
                self._end_incident(record.zone, now, closed, "no longer raises alerts")
            zone.threats.expected = Band(forecast.p10[0], forecast.p50[0], forecast.p90[0])

    def _retire(self, name: str, now: Window, closed: Closed) -> None:
        self._end_incident(name, now, closed, f"has had no event for {duration_text(RETIRE_AFTER_S)}")
        del self._zones[name], self._models[name]
        closed.retired.append(name)

    def _end_incident(self, name: str, now: Window, closed: Closed, why: str) -> None:
        threats = self._zones[name].threats
        if threats.incident:
            reporter = Reporter(self._settings.name, name, now)
            reporter.resolve(threats.incident, f"{name} {why}, so its incident is closed.")
            closed.alerts.extend(reporter.records)
            threats.incident = None


def _add_forecast(record: ForecastRecord, forecast: Forecast, now: Window) -> None:
    record.forecast = list(
        map(ForecastStep, now.ahead, forecast.p10, forecast.p50, forecast.p90, forecast.p_breach)
    )
    record.model = ModelStatus(forecast.warming_up, forecast.relative_error, forecast.state)
