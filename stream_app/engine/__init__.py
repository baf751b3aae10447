"""The production core, from a window's totals to its records. It knows neither Kafka nor the clock."""

from stream_app.engine.core import Closed, Engine, make_forecaster
from stream_app.engine.state import SENSORS_KEY

__all__ = ["SENSORS_KEY", "Closed", "Engine", "make_forecaster"]
