"""Judges a run's alerts as they come: against labelled episodes, and against what followed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from stream_app.read.labels import Episode
from stream_app.records import SEVERITY_RANK, AlertRecord, ForecastRecord, is_threat
from stream_app.summary import AlertScore, EpisodeScore, LabelScore
from stream_app.times import iso


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


class Episodes:
    """Finds the labelled episodes that a window overlaps."""

    def __init__(self, episodes: Sequence[Episode], window_s: int) -> None:
        self.all = episodes
        self._starts = np.array([episode.start for episode in episodes])
        self._last_window_ends = np.array([episode.end + window_s for episode in episodes])

    def during(self, zone: str, window_end: float) -> list[int]:
        if not self.all:
            return []
        overlapping = np.flatnonzero((self._starts < window_end) & (window_end <= self._last_window_ends))
        return [index for index in overlapping.tolist() if self.all[index].concerns(zone)]


@dataclass
class _Incident:
    rank: int = -1
    in_episode: bool = False
    warned: bool = False


class Judge:
    """Times are window ends. An incident pages when it opens, and each time its severity rises."""

    def __init__(self, episodes: Episodes, horizon_s: int) -> None:
        self._episodes, self._horizon_s = episodes, horizon_s
        self._open: dict[str, _Incident] = {}
        self._opened_as: Counter[str] = Counter()
        self._true_incidents = 0
        self._caught: dict[int, tuple[float, str]] = {}
        self._at_threshold: dict[int, float] = {}
        self._deadlines: dict[str, list[float]] = {}
        self._came_true = self._did_not = 0
        self.threats: Counter[str] = Counter()
        """Incidents by zone."""

    def see(self, time: float, records: Iterable[ForecastRecord], alerts: Iterable[AlertRecord]) -> None:
        for record in records:
            if not record.missing:
                self._see_value(time, record.zone, record.situation >= record.threshold)
        for alert in alerts:
            self._see_alert(time, alert)

    def _see_value(self, time: float, zone: str, at_threshold: bool) -> None:
        if at_threshold:
            for index in self._episodes.during(zone, time):
                self._at_threshold.setdefault(index, time)
        for deadline in self._deadlines.pop(zone, ()):
            if at_threshold and time <= deadline:
                self._came_true += 1
            elif time >= deadline:
                self._did_not += 1
            else:
                self._deadlines.setdefault(zone, []).append(deadline)

    def _see_alert(self, time: float, alert: AlertRecord) -> None:
        if alert.state == "resolved":
            self._open.pop(alert.incident, None)
            return
        if alert.incident not in self._open:
            self._open[alert.incident] = _Incident()
            self._opened_as[alert.kind] += 1
            self.threats[alert.zone] += is_threat(alert.kind)
        incident = self._open[alert.incident]
        if alert.kind == "forecast" and not incident.warned:
            incident.warned = True
            self._deadlines.setdefault(alert.zone, []).append(time + self._horizon_s)
        if is_threat(alert.kind) and SEVERITY_RANK[alert.severity] > incident.rank:
            incident.rank = SEVERITY_RANK[alert.severity]
            for index in self._episodes.during(alert.zone, time):
                self._caught.setdefault(index, (time, alert.kind))
                self._true_incidents += not incident.in_episode
                incident.in_episode = True

    def alert_score(self, zone_days: float) -> AlertScore:
        forecasts = self._came_true + self._did_not
        return AlertScore(
            incidents=dict(sorted(self._opened_as.items())),
            threats_per_zone_day=share(self.threats.total(), zone_days),
            forecasts=forecasts,
            came_true=self._came_true,
            came_true_share=self._came_true / forecasts if forecasts else None,
        )

    def label_score(self, covered: Sequence[int], zone_days: float) -> LabelScore:
        """Score the episodes with these indexes."""
        details = [self._episode_score(index) for index in covered]
        leads = [episode.lead_s for episode in details if episode.lead_s is not None]
        false_alerts = self.threats.total() - self._true_incidents
        return LabelScore(
            episodes=len(details),
            caught=sum(episode.caught_at is not None for episode in details),
            false_alerts=false_alerts,
            false_per_zone_day=share(false_alerts, zone_days),
            median_lead_s=median(leads) if leads else None,
            details=details,
        )

    def _episode_score(self, index: int) -> EpisodeScore:
        episode = self._episodes.all[index]
        caught, kind = self._caught.get(index, (None, None))
        reached = self._at_threshold.get(index)
        return EpisodeScore(
            start=iso(episode.start),
            end=iso(episode.end),
            zone=episode.zone,
            label=episode.label,
            caught_at=None if caught is None else iso(caught),
            caught_by=kind,
            threshold_at=None if reached is None else iso(reached),
            lead_s=None if caught is None or reached is None else round(reached - caught),
        )
