"""Drives an engine with made-up totals and a forecaster that says what the test wants."""

from stream_app.engine import Engine
from stream_app.fold.totals import TIERS, SensorTotals, TierTotals, WindowTotals, ZoneTotals
from stream_app.forecast import Forecast
from stream_app.read.event import Grade
from stream_app.settings import Settings

MONDAY = 1_772_409_600  # 2026-03-02T00:00:00Z
DAY = 288


def tier(severity="low", kind="ids", action="allowed", importance="normal"):
    return TIERS.index((Grade(kind, action, severity), importance))


def events(count, severity="low", signature="routine", sensor="ids-1", source="203.0.113.9", **grade):
    """One zone's totals: `count` like events."""
    if not count:
        return ZoneTotals()
    totals = TierTotals(count, {source: count}, {"10.0.1.5": count}, {443: count}, {signature: count})
    return ZoneTotals({tier(severity, **grade): totals}, {sensor: count})


def together(*parts):
    whole = ZoneTotals()
    for part in parts:
        whole.merge(part)
    return whole


CALM = events(20)
ATTACK = together(CALM, events(200, "high", "exploit"))


def window_totals(zones, sensors=None):
    totals = WindowTotals({name: zone for name, zone in zones.items() if zone != ZoneTotals()})
    for name, zone in zones.items():
        for sensor, count in zone.sensors.items():
            totals.sensors.setdefault(sensor, SensorTotals(zone=name)).events += count
    totals.sensors |= sensors or {}
    return totals


class LastValue:
    """Forecasts the last value, with the probability of a breach that is set on it."""

    def __init__(self, horizon):
        self.horizon, self.probability, self.warming_up, self.seen = horizon, 0.0, False, []

    def start(self):
        return [0.0]

    def step(self, models, observations):
        self.seen += observations
        within = [self.probability * step / self.horizon for step in range(1, self.horizon + 1)]
        for model, observation in zip(models, observations, strict=True):
            model[0] = model[0] if observation.value is None else observation.value
        bands = [[[model[0] + side] * self.horizon for side in (-1, 0, 1)] for model in models]
        return [Forecast(*band, within, within, self.warming_up, None, "ok") for band in bands]

    def dump(self, model):
        return repr(model[0]).encode()

    def load(self, stored):
        return [float(stored)]


class Bench:
    def __init__(self, forecaster=None, watch_sensors=False, **settings):
        self.settings = Settings(**settings)
        self.forecaster = forecaster or LastValue(self.settings.horizon)
        self.engine = Engine(self.settings, self.forecaster, watch_sensors)
        self.window = MONDAY // self.settings.window_s
        self.forecasts, self.alerts, self.retired = [], [], []

    def close(self, zones, times=1, sensors=None, historic=False):
        """Close windows of these zones' totals, or of `dmz` alone; return the alerts."""
        totals = window_totals(zones if isinstance(zones, dict) else {"dmz": zones}, sensors)
        return [a for _ in range(times) for a in self._keep(self.engine.close(self.window, totals, historic))]

    def values(self, values):
        step = self.settings.window_s
        return [a for v in values for a in self._keep(self.engine.close_values(self.window * step, {"z": v}))]

    def restart(self):
        stored = {key: self.engine.dump(key) for key in list(self.engine.keys())}
        self.engine = Engine(self.settings, self.forecaster, self.engine._watch_sensors)
        for key, state in stored.items():
            self.engine.restore(key, state)

    def _keep(self, closed):
        self.window += 1
        self.forecasts += closed.forecasts
        self.alerts += closed.alerts
        self.retired += closed.retired
        return closed.alerts


def story(alerts):
    return [(alert.state, alert.kind) for alert in alerts]
