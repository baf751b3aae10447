"""Sitcast's Python API. A name is imported when it is first used, since TensorFlow takes seconds to load."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stream_app.backtest.run import Backtest
    from stream_app.errors import UserError
    from stream_app.forecast import Forecaster, Observation
    from stream_app.forecast.nawl import Nawl
    from stream_app.settings import Settings, load_settings

__all__ = ["Backtest", "Forecaster", "Nawl", "Observation", "Settings", "UserError", "load_settings"]

_MODULES = {
    "Backtest": "backtest.run",
    "Forecaster": "forecast",
    "Nawl": "forecast.nawl",
    "Observation": "forecast",
    "Settings": "settings",
    "UserError": "errors",
    "load_settings": "settings",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"stream_app.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
