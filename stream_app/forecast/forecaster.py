"""Advances zones' models by one window."""

import math
from collections.abc import Sequence

import msgspec

from stream_app.errors import UserError
from stream_app.forecast.messages import Forecast, Observation
from stream_app.settings.model import ModelSettings


class ZoneModel(msgspec.Struct):
    """All that the forecaster knows about one zone."""

    seen: int = 0
    level: float = 0.0
    trend: float = 0.0
    last: float = 0.0
    error: float = 0.0
    last_value_error: float = 0.0


class Forecaster:
    """Damped-trend smoothing."""

    def __init__(
        self,
        settings: ModelSettings,
        *,
        window_s: float,
        horizon: int,
        timezone: str = "UTC",
        bounds: tuple[float, float] | None = (0, 100),
    ) -> None:
        self._horizon = horizon
        self._low, self._high = bounds or (-math.inf, math.inf)

    def start(self) -> ZoneModel:
        return ZoneModel()

    def step(self, models: Sequence[ZoneModel], observations: Sequence[Observation]) -> list[Forecast]:
        return [self._step(model, seen) for model, seen in zip(models, observations, strict=True)]

    def dump(self, model: ZoneModel) -> bytes:
        return msgspec.msgpack.encode(model)

    def load(self, stored: bytes) -> ZoneModel:
        try:
            return msgspec.msgpack.decode(stored, type=ZoneModel)
        except msgspec.DecodeError as error:
            raise UserError(f"A stored model is corrupt ({error}); reset it.") from None

    def _step(self, model: ZoneModel, seen: Observation) -> Forecast:
        if seen.value is not None:
            if not model.seen:
                model.level = model.last = seen.value
            miss = seen.value - model.level - model.trend
            model.level += model.trend + 0.3 * miss
            model.trend = 0.9 * model.trend + 0.03 * miss
            model.error += 0.05 * (abs(miss) - model.error)
            model.last_value_error += 0.05 * (abs(seen.value - model.last) - model.last_value_error)
            model.last, model.seen = seen.value, model.seen + 1
        steps = range(1, self._horizon + 1)
        middles = [model.level + model.trend * (1 - 0.9**step) * 9 for step in steps]
        spreads = [1e-6 + 1.6 * model.error * step**0.25 for step in steps]
        bands = list(zip(middles, spreads, strict=True))
        breach = [0.5 + 0.5 * math.tanh(1.1 * (middle - seen.threshold) / spread) for middle, spread in bands]
        p10, p50, p90 = (
            [float(min(max(middle + side * spread, self._low), self._high)) for middle, spread in bands]
            for side in (-1, 0, 1)
        )
        within = [max(breach[:step]) for step in steps]
        relative = model.error / model.last_value_error if model.last_value_error else None
        return Forecast(p10, p50, p90, breach, within, model.seen < 48, relative, "ok")
