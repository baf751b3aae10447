"""Turns the records of a replay, window by window, into its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from stream_app.backtest import warnings
from stream_app.backtest.accuracy import Errors, ZoneAccuracy
from stream_app.backtest.judge import Episodes, Judge, share
from stream_app.engine import Closed
from stream_app.read.labels import Episode
from stream_app.records import ForecastRecord
from stream_app.settings import Settings
from stream_app.summary import Summary, ThresholdScore, ZoneSummary
from stream_app.times import DAY_S, iso


@dataclass
class _Zone:
    accuracy: ZoneAccuracy
    start: float
    end: float
    peak: float
    windows: int = 0
    events: int = 0


class Scoreboard:
    """Holds a fixed amount for each zone, however long the replay."""

    def __init__(
        self, settings: Settings, episodes: Sequence[Episode] | None, thresholds: Sequence[float]
    ) -> None:
        self._settings, self._labelled = settings, episodes is not None
        self._episodes = Episodes(episodes or [], settings.window_s)
        new_judge = partial(Judge, self._episodes, settings.horizon * settings.window_s)
        self._judge = new_judge()
        current = settings.alerts.threshold
        is_everywhere = all(settings.threshold_of(zone) == current for zone in settings.zones)
        self._current = {current: self._judge} if is_everywhere else {}
        self.other_judges = {t: new_judge() for t in {*thresholds, current} - self._current.keys()}
        """By threshold; the engine shows them their alerts."""
        self._zones: dict[str, _Zone] = {}

    def add(self, start: float, closed: Closed) -> None:
        end = start + self._settings.window_s
        for record in closed.forecasts:
            zone = self._zones.get(record.zone) or self._begin(start, record)
            zone.accuracy.add(start, record)
            zone.end = end
            zone.windows += 1
            zone.events += record.events
            if not record.missing:
                zone.peak = max(zone.peak, record.situation)
        self._judge.see(end, closed.forecasts, closed.alerts)

    def complete(self, summary: Summary) -> None:
        """Fill in a summary that so far describes only the input."""
        settings, zones = self._settings, self._zones
        summary.start = iso(min(zone.start for zone in zones.values()))
        summary.end = iso(max(zone.end for zone in zones.values()))
        watched = sum(zone.windows for name, zone in zones.items() if settings.raises_alerts(name))
        summary.zone_days = watched * settings.window_s / DAY_S
        overall = Errors.none(settings.horizon)
        for name, zone in sorted(zones.items()):
            errors = zone.accuracy.finish()
            overall.add(errors)
            summary.zones.append(self._zone_summary(name, zone, errors))
        summary.accuracy = overall.by_step()
        summary.alerts = self._judge.alert_score(summary.zone_days)
        covered = self._covered_episodes(summary.warnings) if self._labelled else None
        if covered is not None:
            summary.labels = self._judge.label_score(covered, summary.zone_days)
        for threshold, judge in sorted((self.other_judges | self._current).items()):
            labels = None if covered is None else judge.label_score(covered, summary.zone_days)
            summary.thresholds.append(
                ThresholdScore(
                    threshold=threshold,
                    current=judge is self._judge,
                    incidents=judge.threats.total(),
                    per_zone_day=share(judge.threats.total(), summary.zone_days),
                    caught=labels.caught if labels else None,
                    false_per_zone_day=labels.false_per_zone_day if labels else None,
                )
            )

    def _begin(self, start: float, record: ForecastRecord) -> _Zone:
        accuracy = ZoneAccuracy(self._settings.window_s, self._settings.horizon)
        zone = self._zones[record.zone] = _Zone(accuracy, start, start, record.situation)
        return zone

    def _zone_summary(self, name: str, zone: _Zone, errors: Errors) -> ZoneSummary:
        return ZoneSummary(
            zone=name,
            windows=zone.windows,
            events=zone.events,
            peak=zone.peak,
            threshold=self._settings.threshold_of(name),
            incidents=self._judge.threats[name],
            relative_error=errors.relative_error(),
            coverage=errors.coverage(),
        )

    def _covered_episodes(self, notes: list[str]) -> list[int]:
        """The episodes that the replay could have caught; a warning counts the rest."""
        start = min(zone.start for zone in self._zones.values())
        end = max(zone.end for zone in self._zones.values())
        episodes = self._episodes.all
        in_time = [i for i, episode in enumerate(episodes) if episode.start < end and episode.end >= start]
        known = {name.casefold() for name in self._zones}
        unknown = {zone for i in in_time if (zone := episodes[i].zone) and zone.casefold() not in known}
        covered = [i for i in in_time if episodes[i].zone not in unknown]
        if len(covered) < len(episodes):
            notes.append(warnings.labels_left_out(len(episodes) - len(covered), sorted(unknown)))
        return covered
