"""Runs the production alert rules at other thresholds, on the evidence that the engine gives the real ones."""

from collections.abc import Sequence
from itertools import accumulate
from math import tanh

import numpy as np
from msgspec.structs import replace

from stream_app.alert.threats import Evidence, Threats
from stream_app.alert.window import Window
from stream_app.backtest.judge import Judge
from stream_app.engine import Engine
from stream_app.engine.state import ZoneState
from stream_app.forecast import Forecast, Forecaster
from stream_app.read.series import Series
from stream_app.records import AlertRecord
from stream_app.settings import Settings

SITUATION_THRESHOLDS = (50.0, 60.0, 70.0, 80.0, 90.0)
_SERIES_QUANTILES = (0.9, 0.97, 0.99, 0.999)


def series_thresholds(series: Series) -> list[float]:
    """High values of the series itself, whose scale can be anything."""
    values = np.concatenate([zone.values for zone in series.zones.values()])
    return [float(value) for value in np.quantile(values, _SERIES_QUANTILES, method="nearest")]


class _Shadowed(Threats):
    """A zone's real rules, and beside them a set for each other threshold."""

    shadows: Sequence[tuple[float, Threats, Judge]] = ()

    def judge(self, settings: Settings, seen: Evidence) -> list[AlertRecord]:
        end = seen.window.start_s + seen.window.length_s
        for threshold, threats, judge in self.shadows:
            record, forecast = replace(seen.record, threshold=threshold), _at(seen.forecast, threshold)
            if alerts := threats.judge(settings, seen._replace(record=record, forecast=forecast)):
                judge.see(end, (), alerts)
        return super().judge(settings, seen)


class WhatIfEngine(Engine):
    """Gives the same records as `Engine`, and shows each judge the alerts of its threshold."""

    def __init__(
        self, settings: Settings, forecaster: Forecaster, judges: dict[float, Judge], watch_sensors: bool
    ) -> None:
        super().__init__(settings, forecaster, watch_sensors)
        self._judges = judges

    def _zone(self, name: str, now: Window) -> ZoneState:
        zone = super()._zone(name, now)
        if not isinstance(zone.threats, _Shadowed):
            zone.threats = _Shadowed(shadows=[(t, Threats(), judge) for t, judge in self._judges.items()])
        return zone


def _at(forecast: Forecast, threshold: float) -> Forecast:
    """The probabilities of another threshold, from a logistic curve through each step's band."""
    chances = [
        0.5 + 0.5 * tanh(1.1 * (p50 - threshold) / (1e-9 + (p90 - p50 if threshold > p50 else p50 - p10)))
        for p10, p50, p90 in zip(forecast.p10, forecast.p50, forecast.p90, strict=True)
    ]
    return replace(forecast, p_breach=chances, p_breach_within=list(accumulate(chances, max)))
