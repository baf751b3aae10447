"""Runs the production alert rules at other thresholds, on the evidence that the engine gives the real ones."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from stream_app.alert.threats import Evidence, Signs, Threats
from stream_app.backtest.judge import Judge
from stream_app.engine import Engine
from stream_app.forecast import Forecast, Forecaster
from stream_app.forecast.breach import KNOTS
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


def what_if_engine(
    settings: Settings, forecaster: Forecaster, judges: dict[float, Judge], watch_sensors: bool
) -> Engine:
    """Gives the usual records, and shows each judge the alerts of its threshold."""

    def new_threats() -> Threats:
        shadows = [(threshold, Threats(), judges[threshold]) for threshold in sorted(judges)]
        return _Shadowed(forecaster=forecaster, shadows=shadows)

    return Engine(settings, forecaster, watch_sensors, new_threats)


class _Shadowed(Threats, kw_only=True):
    """A zone's real rules, and beside them a set for each other threshold, lowest first."""

    forecaster: Forecaster
    shadows: Sequence[tuple[float, Threats, Judge]]

    def decide(self, settings: Settings, seen: Evidence, signs: Signs) -> list[AlertRecord]:
        """The outlook is most of the cost, so it is worked out only where it could change an incident."""
        window, real, forecast = seen.window, seen.record, seen.forecast
        no_chance = replace(forecast, p_breach=[0.0], p_breach_within=[0.0])
        lower_is_calm = False
        for threshold, threats, judge in self.shadows:
            is_calm = lower_is_calm and not threats.incident
            if is_calm and seen.tiers is not None:
                continue  # a surge would have stirred the lower one too
            own = seen._replace(record=replace(real, threshold=threshold), forecast=no_chance)
            if is_calm:
                own = own._replace(values=[None] * len(seen.values))
            elif real.situation < threshold and (
                threats.incident or not _rules_out(forecast, threshold, settings.alerts.probability)
            ):
                own = own._replace(forecast=self.forecaster.at_threshold(forecast, threshold))
            # Only in a series can a surge depend on the threshold.
            own_signs = threats.observe(settings, own) if seen.tiers is None else signs
            if alerts := threats.decide(settings, own, own_signs):
                judge.see(window.start_s + window.length_s, (), alerts)
            lower_is_calm |= not threats.incident
        return super().decide(settings, seen, signs)


def _rules_out(forecast: Forecast, threshold: float, probability: float) -> bool:
    """Whether a breach is surely less likely than `probability`."""
    clearly_below = threshold - _ROUNDING * (1 + abs(threshold))
    return any(
        1 - knot < probability - _ROUNDING and max(forecast.knots[index :: len(KNOTS)]) < clearly_below
        for index, knot in enumerate(KNOTS)
    )
