"""Forecasts each zone's next values. TensorFlow is imported only when a `Forecaster` is built."""

from stream_app.forecast.forecaster import Forecaster
from stream_app.forecast.messages import Forecast, Observation
from stream_app.forecast.zone import ZoneModel

__all__ = ["Forecast", "Forecaster", "Observation", "ZoneModel"]
