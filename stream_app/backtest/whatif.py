"""Runs the production alert rules at other thresholds, on the evidence that the engine gives the real ones."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from msgspec.structs import asdict, replace

from stream_app.alert.threats import Evidence, Threats
from stream_app.alert.window import Window
from stream_app.backtest.judge import Judge
from stream_app.engine import Engine
from stream_app.engine.state import ZoneState
from stream_app.forecast import Forecast, Forecaster
from stream_app.forecast.arrays import Floats
from stream_app.forecast.breach import KNOTS, breach_probabilities
from stream_app.read.series import Series
from stream_app.records import AlertRecord
from stream_app.settings import Settings

SITUATION_THRESHOLDS = (50.0, 60.0, 70.0, 80.0, 90.0)
_SERIES_QUANTILES = (0.9, 0.97, 0.99, 0.999)
_ROUNDING = 1e-3  # a margin, wider than any rounding of a value or a probability


def series_thresholds(series: Series) -> list[float]:
    """High values of the series itself, whose scale can be anything."""
    values = np.concatenate([zone.values for zone in series.zones.values()])
    return [float(value) for value in np.quantile(values, _SERIES_QUANTILES, method="nearest")]


class _Forecast(Forecast, frozen=True):
    """A forecast that can be read at any threshold."""

    knots: Floats
    ceilings: list[float]
    """For each of `KNOTS`, its highest value within the horizon."""

    def at(self, threshold: float) -> Forecast:
        at_step, within = np.round(breach_probabilities(self.knots[None], np.array([threshold])), 4).tolist()
        return replace(self, p_breach=at_step[0], p_breach_within=within[0])

    def rules_out(self, threshold: float, probability: float) -> bool:
        """Whether a breach is surely less likely than `probability`."""
        clearly_below = threshold - _ROUNDING * (1 + abs(threshold))
        limits = zip(KNOTS, self.ceilings, strict=True)
        return any(1 - knot < probability - _ROUNDING and top < clearly_below for knot, top in limits)


class WhatIfForecaster(Forecaster):
    """Keeps the quantiles with each forecast."""

    def __init__(self, settings: Settings, bounds: tuple[float, float] | None) -> None:
        window_s, horizon, timezone = settings.window_s, settings.horizon, settings.timezone
        super().__init__(settings.model, window_s=window_s, horizon=horizon, timezone=timezone, bounds=bounds)

    def _describe(self, knots: Floats, *rest: Any) -> list[Forecast]:
        ceilings = knots.reshape(len(knots), -1, len(KNOTS)).max(axis=1).tolist()
        zones = zip(super()._describe(knots, *rest), knots, ceilings, strict=True)
        return [_Forecast(**asdict(real), knots=own, ceilings=tops) for real, own, tops in zones]


class _Shadowed(Threats):
    """A zone's real rules, and beside them a set for each other threshold, lowest first."""

    shadows: Sequence[tuple[float, Threats, Judge]] = ()

    def judge(self, settings: Settings, seen: Evidence) -> list[AlertRecord]:
        """The outlook is most of the cost, so it is worked out only where it could change an incident."""
        window, real, forecast = seen.window, seen.record, cast(_Forecast, seen.forecast)
        no_chance = replace(forecast, p_breach=[0.0], p_breach_within=[0.0])
        no_trend = [None] * len(seen.values)
        lower_is_calm = False
        for threshold, threats, judge in self.shadows:
            own = seen._replace(record=replace(real, threshold=threshold), forecast=no_chance)
            if lower_is_calm and not threats.incident:
                own = own._replace(values=no_trend)
            elif real.situation < threshold and (
                threats.incident or not forecast.rules_out(threshold, settings.alerts.probability)
            ):
                own = own._replace(forecast=forecast.at(threshold))
            if alerts := threats.judge(settings, own):
                judge.see(window.start_s + window.length_s, (), alerts)
            lower_is_calm |= not threats.incident
        return super().judge(settings, seen)


class WhatIfEngine(Engine):
    """Gives the same records as `Engine`, and shows each judge the alerts of its threshold."""

    def __init__(
        self,
        settings: Settings,
        forecaster: WhatIfForecaster,
        judges: dict[float, Judge],
        watch_sensors: bool,
    ) -> None:
        super().__init__(settings, forecaster, watch_sensors)
        self._judges = sorted(judges.items())

    def _zone(self, name: str, now: Window) -> ZoneState:
        zone = super()._zone(name, now)
        if not isinstance(zone.threats, _Shadowed):
            zone.threats = _Shadowed(shadows=[(t, Threats(), judge) for t, judge in self._judges])
        return zone
