"""Prometheus Alertmanager's API v2."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from stream_app.forward.formats import facts
from stream_app.forward.sinks.base import Change, Verdict, settle
from stream_app.forward.sinks.http import HttpSink, as_text
from stream_app.records import AlertRecord, is_threat
from stream_app.settings.sinks import AlertmanagerSettings
from stream_app.times import epoch_s, iso

# How many reminders may be missed before Alertmanager takes an incident to be over.
LIFETIME_IN_REMINDERS = 60


class Alertmanager(HttpSink[AlertmanagerSettings]):
    _reminded_at_s = float("-inf")

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        # Only the last word on each alert: it pages at once for one that began long ago, even if the
        # same request goes on to end it.
        alerts = {}
        for alert, previous, outdated in changes:
            if outdated:
                continue  # Alertmanager holds only the present state.
            # Labels are an alert's identity, so a new severity or kind ends one alert and fires another.
            for labels, firing in [
                (self._labels(previous or alert), False),
                (self._labels(alert), alert.state != "resolved"),
            ]:
                alerts[tuple(labels.items())] = self._alert(alert, labels, firing)
        await self._post(list(alerts.values()))
        return [None] * len(changes)

    async def remind(self, open_alerts: Callable[[], list[AlertRecord]]) -> None:
        if time.monotonic() - self._reminded_at_s < self.options.resend_every_s:
            return
        changes = [Change(alert) for alert in open_alerts()]
        while changes:
            # An alert that is refused now was parked when it was first sent.
            del changes[: len(await settle(self, changes[: self.batch_size]))]
        self._reminded_at_s = time.monotonic()

    async def probe(self) -> str:
        reply = await self.request("GET", self.endpoint("/api/v2/alerts").parent / "status")
        if not reply.ok or b'"versionInfo"' not in reply.body:
            raise self.failure(reply, "no answer from Alertmanager")
        return "Alertmanager answers"

    async def _post(self, alerts: list[dict[str, Any]]) -> None:
        reply = await self.request("POST", self.endpoint("/api/v2/alerts"), msgspec.json.encode(alerts))
        if not reply.ok:
            # Alertmanager's own refusals are JSON; a proxy's are not.
            error = reply.decoded(object) or ""
            raise self.failure(reply, as_text(error), refused=reply.status in (400, 422) and error != "")

    def _labels(self, alert: AlertRecord) -> dict[str, str]:
        own = {
            "alertname": "SitcastThreat" if is_threat(alert.kind) else "SitcastSensor",
            "deployment": self.settings.name,
            "incident": alert.incident,
            "kind": alert.kind,
            "severity": alert.severity,
            "zone": alert.zone,
            "sensor": alert.sensor,
        }
        return {name: value for name, value in (self.options.labels | own).items() if value}

    def _alert(self, alert: AlertRecord, labels: dict[str, str], firing: bool) -> dict[str, Any]:
        now_s = int(time.time())
        # A window can end after now, and an alert that does would not count as resolved.
        time_s = min(epoch_s(alert.time), now_s)
        return {
            "labels": labels,
            "annotations": _annotations(alert),
            "startsAt": iso(min(epoch_s(alert.opened), time_s)),
            "endsAt": iso(now_s + LIFETIME_IN_REMINDERS * self.options.resend_every_s if firing else time_s),
        }


def _annotations(alert: AlertRecord) -> dict[str, str]:
    top = facts.contributors(alert)
    values = {
        "summary": alert.summary,
        "id": alert.id,
        "time": alert.time,
        "situation": alert.situation,
        "threshold": alert.threshold,
        "expected": alert.expected and alert.expected.p50,
        "probability": alert.probability,
        "seconds_to_breach": alert.seconds_to_breach,
        "sources": facts.shares(top.sources),
        "targets": facts.shares(top.targets),
        "ports": facts.shares(top.ports),
        "signatures": facts.shares(top.signatures),
        "new_signatures": ", ".join(alert.new_signatures),
        "search": alert.search,
    }
    return {name: as_text(value) for name, value in facts.pruned(values).items()}
