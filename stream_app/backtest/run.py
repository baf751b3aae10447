"""A backtest from end to end: read, replay through the engine, score and write."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from stream_app.backtest import warnings
from stream_app.backtest.accuracy import season_windows
from stream_app.backtest.files import fold_files, total_bytes
from stream_app.backtest.gather import check_zone_count, gather
from stream_app.backtest.ledger import Folded, Ledger
from stream_app.backtest.output import ALERTS_FILE, FORECASTS_FILE, draft_folder, write_summary
from stream_app.backtest.progress import progress_bar
from stream_app.backtest.scoreboard import Scoreboard
from stream_app.backtest.series import count_times, series_silences, series_windows
from stream_app.backtest.spill import Spill
from stream_app.backtest.text import doubts
from stream_app.backtest.whatif import SITUATION_THRESHOLDS, series_thresholds, what_if_engine
from stream_app.engine import Closed, make_forecaster
from stream_app.errors import UserError
from stream_app.read.labels import read_labels
from stream_app.read.lines import distinct_files
from stream_app.read.series import read_series
from stream_app.settings import Settings
from stream_app.summary import Accounting, AlertScore, Source, Summary
from stream_app.web.report import write_report


class Backtest:
    """Each method replays one kind of input into `out`, and returns the summary."""

    def __init__(
        self, settings: Settings, out: str | Path, labels: str | Path | None = None, progress: bool = False
    ) -> None:
        self._settings, self._out, self._progress = settings, Path(out), progress
        self._episodes = read_labels(Path(labels), settings) if labels else None

    def of_files(self, *paths: str | Path) -> Summary:
        files = distinct_files(map(Path, paths))
        parts = fold_files(files, self._settings)
        return self._of_events("files", list(map(str, files)), parts, total_bytes(files))

    def of_topics(self, since: datetime | None = None, until: datetime | None = None) -> Summary:
        """A time without a zone is in the settings' `timezone`."""
        from stream_app.backtest.topics import fold_topics  # the Kafka client is slow to import

        zone = ZoneInfo(self._settings.timezone)
        start, end = (t.replace(tzinfo=t.tzinfo or zone).timestamp() if t else None for t in (since, until))
        if start is not None and end is not None and start >= end:
            raise UserError("The range is empty: --since must be before --until.")
        parts = fold_topics(self._settings, start, end)
        return self._of_events("topics", self._settings.topics.sources, parts, None)

    def of_series(self, path: str | Path) -> Summary:
        series = read_series(Path(path), self._settings)
        check_zone_count(series.zones.keys(), self._settings)
        settings = self._settings.model_copy(update={"window_s": series.window_s})
        rows = sum(len(zone.times) for zone in series.zones.values())
        summary = _begin_summary(settings, "series", [str(path)], Ledger(counted=rows).accounting())
        summary.warnings += warnings.about_silences(series_silences(series))
        summary.warnings += warnings.about_scale(series, settings)
        with draft_folder(self._out) as draft:
            board = Scoreboard(settings, self._episodes, series_thresholds(series))
            forecaster = make_forecaster(settings, None)
            engine = what_if_engine(settings, forecaster, board.other_judges, watch_sensors=False)
            windows = ((time, engine.close_values(time, values)) for time, values in series_windows(series))
            self._replay(board, windows, count_times(series), summary, draft)
        return summary

    def _of_events(
        self, source: Source, inputs: list[str], parts: Generator[Folded, None, None], size: int | None
    ) -> Summary:
        settings = self._settings
        with draft_folder(self._out) as draft, closing(Spill()) as spill, ThreadPoolExecutor(1) as loader:
            board = Scoreboard(settings, self._episodes, SITUATION_THRESHOLDS)
            # TensorFlow loads while the rest is read, but not for input that is of no use.
            forecaster = cache(lambda: loader.submit(make_forecaster, settings))
            accounting = gather(parts, spill, settings, size, self._progress, on_events=forecaster)
            summary = _begin_summary(settings, source, inputs, accounting)
            if not accounting.counted:
                raise self._nothing_read(summary)
            summary.warnings += warnings.about_silences(spill.silences(settings.window_s))
            engine = what_if_engine(settings, forecaster().result(), board.other_judges, watch_sensors=True)
            windows = ((n * settings.window_s, engine.close(n, totals)) for n, totals in spill.windows())
            self._replay(board, windows, spill.count_windows(), summary, draft)
        return summary

    def _nothing_read(self, summary: Summary) -> UserError:
        text = doubts(summary.warnings, summary.accounting)
        if (self._out / FORECASTS_FILE).exists():
            return UserError(f"{text}\nThe earlier result in {self._out} is unchanged.")
        write_summary(summary, self._out)
        write_report(self._out)
        return UserError(text)

    def _replay(
        self,
        scoreboard: Scoreboard,
        windows: Iterable[tuple[int, Closed]],
        count: int,
        summary: Summary,
        draft: Path,
    ) -> None:
        encode = msgspec.json.Encoder().encode_lines
        with (
            (draft / FORECASTS_FILE).open("wb") as forecasts,
            (draft / ALERTS_FILE).open("wb") as alerts,
            progress_bar("Forecasting", count, self._progress) as advance,
        ):
            for start, closed in windows:
                forecasts.write(encode(closed.forecasts))
                alerts.write(encode(closed.alerts))
                scoreboard.add(start, closed)
                advance(1)
        scoreboard.complete(summary)
        write_summary(summary, draft)
        write_report(draft)


def _begin_summary(settings: Settings, source: Source, inputs: list[str], accounting: Accounting) -> Summary:
    """The summary of a run that has read its input, and replayed nothing."""
    return Summary(
        source=source,
        inputs=[name.encode(errors="replace").decode() for name in inputs],
        warnings=warnings.about_lines(accounting),
        start=None,
        end=None,
        window_s=settings.window_s,
        horizon=settings.horizon,
        zone_days=0,
        accounting=accounting,
        season_s=season_windows(settings.window_s) * settings.window_s,
        accuracy=[],
        alerts=AlertScore(
            incidents={}, threats_per_zone_day=0, forecasts=0, came_true=0, came_true_share=None
        ),
        labels=None,
        thresholds=[],
        zones=[],
    )
