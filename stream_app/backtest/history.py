"""Each zone's situation values from log files, without forecasting: what `train` learns from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from stream_app.backtest.files import fold_files, total_bytes
from stream_app.backtest.gather import gather
from stream_app.backtest.spill import Spill
from stream_app.backtest.text import doubts
from stream_app.backtest.warnings import about_lines
from stream_app.engine import Engine
from stream_app.errors import UserError
from stream_app.forecast import Forecast, Forecaster, Observation
from stream_app.read.lines import distinct_files
from stream_app.read.series import Series, ZoneSeries
from stream_app.settings import Settings


class History(NamedTuple):
    series: Series
    """Windows that were missing or under maintenance are gaps."""
    doubts: str
    """What to tell the user, if a notable share of the lines was rejected."""


class _NoForecaster:
    """Lets the engine run without TensorFlow."""

    def __init__(self, horizon: int) -> None:
        flat = [0.0] * horizon
        self._forecast = Forecast(flat, flat, flat, flat, flat, True, None, "ok")

    def start(self) -> None:
        return None

    def step(self, models: Sequence[None], observations: Sequence[Observation]) -> list[Forecast]:
        return [self._forecast] * len(models)


def situation_history(paths: Iterable[Path], settings: Settings, progress: bool = False) -> History:
    """The values that a worker's models would have learned; raises `UserError` if there are none."""
    files = distinct_files(paths)
    engine = Engine(settings, cast(Forecaster, _NoForecaster(settings.horizon)), watch_sensors=False)
    points: defaultdict[str, dict[int, float]] = defaultdict(dict)
    with closing(Spill()) as spill:
        accounting = gather(fold_files(files, settings), spill, settings, total_bytes(files), progress)
        text = doubts(about_lines(accounting), accounting)
        if not accounting.counted:
            raise UserError(text)
        for window, totals in spill.windows():
            for record in engine.close(window, totals).forecasts:
                if not (record.missing or record.maintenance):
                    points[record.zone][window * settings.window_s] = record.situation
    zones = {zone: ZoneSeries(np.array([*own]), np.array([*own.values()])) for zone, own in points.items()}
    return History(Series(settings.window_s, zones), text)
