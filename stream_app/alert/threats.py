"""Decides, window by window, whether a zone has an incident."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from msgspec import Struct, field

from stream_app.alert import explain
from stream_app.alert.coverage import Coverage
from stream_app.alert.incident import Finding, Incident, Reporter
from stream_app.alert.novelty import NO_NEWS, News, Novelty
from stream_app.alert.outlook import Outlook, outlook
from stream_app.alert.surge import Baseline
from stream_app.alert.window import Window
from stream_app.fold.situation import DETECTION_TIERS, WEIGHTS
from stream_app.fold.totals import TierTotals
from stream_app.forecast import Forecast
from stream_app.records import AlertRecord, AlertSeverity, Band, ForecastRecord, Search
from stream_app.settings import Settings
from stream_app.times import duration_text

# Fewer than this in a window are never a peak, or a quiet zone would surge on a handful of events.
_EVENTS_FLOOR = 10
_VALUE = "value"
_VALUE_FLOOR = 0.1
_GRAVE_SURGE = 10
# An incident holds until the value has come this part of the way back from the threshold to its median.
_HYSTERESIS = 0.1
_HOLDING_PROBABILITY = 2 / 3


class Evidence(NamedTuple):
    """One zone in one window."""

    window: Window
    record: ForecastRecord
    forecast: Forecast
    values: Sequence[float | None]
    """The latest situation values, this window's last."""
    coverage: Coverage
    tiers: Mapping[int, TierTotals] | None
    """None for a ready-made series, which has no events."""


class Surge(NamedTuple):
    times_usual: float
    sentence: str
    usual_events: float | None = None


class Signs(NamedTuple):
    """What stands out in a window, whatever the forecast."""

    surge: Surge | None
    news: News


class Threats(Struct):
    """A zone's incident, and what is normal there."""

    incident: Incident | None = None
    peak: float = 0.0
    """The highest value of the incident."""
    since: str = ""
    """The start of the incident's first window."""
    expected: Band | None = None
    """What was forecast for the next window."""
    baselines: dict[str, Baseline] = {}
    novelty: Novelty = field(default_factory=Novelty)
    usual_value: float | None = None

    def judge(self, settings: Settings, seen: Evidence) -> list[AlertRecord]:
        """Learn from a window, and give the records of what it changed."""
        return self.decide(settings, seen, self.observe(settings, seen))

    def observe(self, settings: Settings, seen: Evidence) -> Signs:
        news = NO_NEWS if seen.tiers is None else self.novelty.notice(seen.window, seen.tiers)
        return Signs(self._surge(settings, seen), news)

    def decide(self, settings: Settings, seen: Evidence, signs: Signs) -> list[AlertRecord]:
        record, (surge, news) = seen.record, signs
        ahead = outlook(seen.forecast, seen.values, record.threshold, bounded=seen.tiers is not None)
        finding = self._finding(settings, seen, ahead, surge, news)
        if not (finding or self.incident):
            return []
        reporter = Reporter(settings.name, record.zone, seen.window)
        if not self.incident:
            self.peak, self.since = record.situation, seen.window.start
        self.peak = max(self.peak, record.situation)
        if finding:
            summary = finding.summary + explain.causes_sentence(record)
            self.incident = reporter.report(self.incident, finding._replace(summary=summary))
        elif self.incident:
            self._cool(self.incident, settings, seen, ahead, reporter)
        for alert in reporter.records:
            self._attach_evidence(alert, settings, seen, ahead, news)
            alert.usual_events = surge.usual_events if surge else None
        return reporter.records

    def _finding(
        self, settings: Settings, seen: Evidence, ahead: Outlook, surge: Surge | None, news: News
    ) -> Finding | None:
        record, striking = seen.record, news.striking and settings.alerts.new_signatures
        if record.situation >= record.threshold:
            return Finding("threshold", "critical", explain.threshold_sentence(record, self.expected))
        if ahead.probability >= settings.alerts.probability:
            return Finding("forecast", "high", explain.forecast_sentence(record, ahead, settings.window_s))
        if surge:
            severity: AlertSeverity = "high" if striking or surge.times_usual >= _GRAVE_SURGE else "medium"
            return Finding("surge", severity, surge.sentence)
        return Finding("surge", "medium", explain.news_sentence(record.zone, news)) if striking else None

    def _surge(self, settings: Settings, seen: Evidence) -> Surge | None:
        if seen.tiers is None:
            return self._value_surge(settings, seen)
        # Apart, so that a busy firewall cannot hide a surge of detections.
        counts = {"detections": 0, "denied packets": 0}
        for index, tier in seen.tiers.items():
            if WEIGHTS[index]:
                counts["detections" if index in DETECTION_TIERS else "denied packets"] += tier.events
        surges = []
        for measure, count in counts.items():
            baseline = self._baseline(measure)
            usual, floor = baseline.usual_peak, _EVENTS_FLOOR
            if baseline.surges(seen.window, float(count), settings.alerts.surge_factor, floor):
                sentence = (
                    f"{seen.record.zone} had {count:,} {measure} in {duration_text(settings.window_s)}, "
                    f"against a usual peak of {usual:,.0f}."
                )
                surges.append(Surge(count / max(usual, floor), sentence, usual))
        return max(surges, default=None)

    def _value_surge(self, settings: Settings, seen: Evidence) -> Surge | None:
        """A series has no zero to measure from, so its activity is the rise above its long-run mean."""
        value, baseline = seen.record.situation, self._baseline(_VALUE)
        mean = value if self.usual_value is None else self.usual_value
        usual, floor = baseline.usual_peak, _VALUE_FLOOR * abs(mean or seen.record.threshold or 1)
        surging = baseline.surges(seen.window, value - mean, settings.alerts.surge_factor, floor)
        if not surging:
            self.usual_value = mean + (value - mean) / len(seen.values)
            return None
        sentence = (
            f"{seen.record.zone} is at {explain.number(value)}, "
            f"against a usual peak of {explain.number(mean + usual)}."
        )
        return Surge((value - mean) / max(usual, floor), sentence)

    def _baseline(self, measure: str) -> Baseline:
        if measure not in self.baselines:
            self.baselines[measure] = Baseline()
        return self.baselines[measure]

    def _cool(
        self, incident: Incident, settings: Settings, seen: Evidence, ahead: Outlook, reporter: Reporter
    ) -> None:
        """Without a finding, hold the incident if it is a near thing, or count towards its end."""
        record, alerts = seen.record, settings.alerts
        usual = median(value for value in seen.values if value is not None)
        near = record.situation > record.threshold - _HYSTERESIS * abs(record.threshold - usual)
        if incident.kind != "surge" and (
            near or ahead.probability >= _HOLDING_PROBABILITY * alerts.probability
        ):
            incident.calm = 0
            return
        incident.calm += not seen.coverage.has_blind_spot(seen.window)
        # An intrusion pauses between its stages, and a surge has no level to be held by.
        if incident.calm >= alerts.resolve_after * (2 if incident.kind == "surge" else 1):
            reporter.resolve(
                incident, explain.calm_sentence(record, incident.calm * settings.window_s, self.peak)
            )
            self.incident = None

    def _attach_evidence(
        self, alert: AlertRecord, settings: Settings, seen: Evidence, ahead: Outlook, news: News
    ) -> None:
        record = seen.record
        alert.situation, alert.threshold, alert.expected = record.situation, record.threshold, self.expected
        alert.contributors, alert.new_signatures = record.contributors, news.signatures
        if record.situation >= record.threshold:
            alert.probability, alert.seconds_to_breach = 1.0, 0
        else:
            alert.probability = round(ahead.probability, 3)
            if ahead.probability >= settings.alerts.probability:
                alert.seconds_to_breach = ahead.windows * settings.window_s
        if seen.tiers is not None:
            if alert.state == "resolved":
                wanted = explain.zone_filter(record, settings)
            elif alert.kind == "surge" and news.striking:
                wanted = explain.zone_filter(record, settings) | {"signature": news.signatures}
            else:
                wanted = explain.zone_filter(record, settings) | explain.causes_filter(record)
            alert.events, alert.search = record.events, Search(self.since, seen.window.end, wanted)
