"""Decides, window by window, whether a zone has an incident."""

from msgspec import Struct

from stream_app.alert.incident import Finding, Incident, Reporter
from stream_app.alert.window import Window
from stream_app.forecast import Forecast
from stream_app.records import AlertRecord, ForecastRecord
from stream_app.settings import Settings


class Threats(Struct):
    incident: Incident | None = None

    def judge(
        self, settings: Settings, window: Window, record: ForecastRecord, forecast: Forecast
    ) -> list[AlertRecord]:
        reporter = Reporter(settings.name, record.zone, window)
        if record.situation >= record.threshold:
            self.incident = reporter.report(
                self.incident, Finding("threshold", "critical", f"{record.zone} is at its threshold.")
            )
        elif forecast.p_breach_within[-1] >= settings.alerts.probability:
            self.incident = reporter.report(
                self.incident,
                Finding("forecast", "high", f"{record.zone} will probably reach its threshold."),
            )
        elif self.incident:
            self.incident.calm += 1
            if self.incident.calm >= settings.alerts.resolve_after:
                reporter.resolve(self.incident, f"{record.zone} is calm again.")
                self.incident = None
        return reporter.explain(
            situation=record.situation, threshold=record.threshold, contributors=record.contributors
        )
