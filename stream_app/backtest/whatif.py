"""Runs the production alert rules at other thresholds, on the evidence that the engine gives the real ones."""

from collections.abc import Iterable, Sequence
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
from stream_app.forecast.breach import breach_probabilities
from stream_app.read.series import Series
from stream_app.records import AlertRecord
from stream_app.settings import Settings

SITUATION_THRESHOLDS = (50.0, 60.0, 70.0, 80.0, 90.0)
_SERIES_QUANTILES = (0.9, 0.97, 0.99, 0.999)


def series_thresholds(series: Series) -> list[float]:
    """High values of the series itself, whose scale can be anything."""
    values = np.concatenate([zone.values for zone in series.zones.values()])
    return [float(value) for value in np.quantile(values, _SERIES_QUANTILES, method="nearest")]


class _Forecasts(Forecast, frozen=True):
    """A forecast, and what it would be under each other threshold."""

    others: list[Forecast]


class WhatIfForecaster(Forecaster):
    """Also reads the breach probabilities of other thresholds off the same quantiles."""

    def __init__(
        self, settings: Settings, bounds: tuple[float, float] | None, thresholds: Iterable[float]
    ) -> None:
        window_s, horizon, timezone = settings.window_s, settings.horizon, settings.timezone
        super().__init__(settings.model, window_s=window_s, horizon=horizon, timezone=timezone, bounds=bounds)
        self._others = np.array(list(thresholds))

    def _describe(self, knots: Floats, *rest: Any) -> list[Forecast]:
        zones, others = len(knots), len(self._others)
        chances = breach_probabilities(knots.repeat(others, axis=0), np.tile(self._others, zones))
        by_zone = np.stack(chances, axis=1).round(4).reshape(zones, others, 2, knots.shape[1]).tolist()
        return [
            _Forecasts(
                **asdict(real),
                others=[replace(real, p_breach=at_step, p_breach_within=within) for at_step, within in own],
            )
            for real, own in zip(super()._describe(knots, *rest), by_zone, strict=True)
        ]


class _Shadowed(Threats):
    """A zone's real rules, and beside them a set for each other threshold."""

    shadows: Sequence[tuple[float, Threats, Judge]] = ()

    def judge(self, settings: Settings, seen: Evidence) -> list[AlertRecord]:
        end, forecasts = seen.window.start_s + seen.window.length_s, cast(_Forecasts, seen.forecast).others
        for (threshold, threats, judge), forecast in zip(self.shadows, forecasts, strict=True):
            record = replace(seen.record, threshold=threshold)
            if alerts := threats.judge(settings, seen._replace(record=record, forecast=forecast)):
                judge.see(end, (), alerts)
        return super().judge(settings, seen)


class WhatIfEngine(Engine):
    """Gives the same records as `Engine`, and shows each judge the alerts of its threshold.

    The forecaster must have been given the judges' thresholds, in their order.
    """

    def __init__(
        self,
        settings: Settings,
        forecaster: WhatIfForecaster,
        judges: dict[float, Judge],
        watch_sensors: bool,
    ) -> None:
        super().__init__(settings, forecaster, watch_sensors)
        self._judges = judges

    def _zone(self, name: str, now: Window) -> ZoneState:
        zone = super()._zone(name, now)
        if not isinstance(zone.threats, _Shadowed):
            zone.threats = _Shadowed(shadows=[(t, Threats(), judge) for t, judge in self._judges.items()])
        return zone
