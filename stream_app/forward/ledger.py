"""What each sink has been told, kept on a compacted topic so that it outlasts a restart."""

import time
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any, Literal

import msgspec
from msgspec import Struct

from stream_app.errors import UserError
from stream_app.forward.sinks.base import Change, Sink
from stream_app.forward.topics import ledger_topic
from stream_app.kafka.scan import read_range
from stream_app.records import SEVERITY_RANK, AlertRecord
from stream_app.settings.sinks import BaseSinkSettings
from stream_app.times import epoch_s

IDS_PER_INCIDENT = 1000
# Kafka deletes whole segments, so the alerts topic holds a record well beyond its 30 days.
RESOLVED_KEPT_S = 60 * 86400


class Entry(Struct, kw_only=True):
    """One incident at one sink."""

    schema: Literal[1] = 1
    ids: list[str] = []
    latest_s: float = 0
    """The greatest alert time so far."""
    open_alert: AlertRecord | None = None
    written_s: float = 0

    def change(self, alert: AlertRecord) -> Change:
        return Change(alert, self.open_alert, outdated=epoch_s(alert.time) < self.latest_s)

    def after(self, alert: AlertRecord) -> "Entry":
        time_s = epoch_s(alert.time)
        newest = None if alert.state == "resolved" else alert
        return Entry(
            ids=[*self.ids, alert.id][-IDS_PER_INCIDENT:],
            latest_s=max(time_s, self.latest_s),
            open_alert=newest if time_s >= self.latest_s else self.open_alert,
            written_s=time.time(),
        )


class Ledger:
    """Decides what one sink still has to get."""

    def __init__(self, sink: str, options: BaseSinkSettings) -> None:
        self._prefix = f"{sink}/".encode()
        self._options = options
        self._entries: dict[str, Entry] = {}
        self.unsaved: dict[bytes, bytes | None] = {}
        """Keys and values for the ledger's topic; the caller writes and clears them."""

    def restore(self, records: Iterable[Any]) -> None:
        """Take in records of the ledger's topic, oldest first."""
        for record in records:
            if not (record.key or b"").startswith(self._prefix):
                continue
            incident = record.key.removeprefix(self._prefix).decode()
            if record.value is None:
                self._entries.pop(incident, None)
                continue
            try:
                self._entries[incident] = msgspec.json.decode(record.value, type=Entry)
            except msgspec.DecodeError as error:
                raise UserError(
                    f"offset {record.offset} of {record.topic} is corrupt or from a later release ({error}); "
                    "upgrade Sitcast, or delete that topic and accept some repeats"
                ) from None

    def entry(self, incident: str) -> Entry:
        return self._entries.get(incident) or Entry()

    def plan(self, alerts: Iterable[AlertRecord]) -> list[Change | None]:
        """For each alert the change to send, or None if it is a repeat or filtered out."""
        planned: dict[str, Entry] = {}
        changes: list[Change | None] = []
        for alert in alerts:
            entry = planned.get(alert.incident) or self.entry(alert.incident)
            change = entry.change(alert)
            # Whoever was told of an incident hears the rest of it, whatever the filters say by then.
            follows = change.previous is not None and not change.outdated
            if alert.id not in entry.ids and (follows or self._wanted(alert)):
                planned[alert.incident] = entry.after(alert)
                changes.append(change)
            else:
                changes.append(None)
        return changes

    def note(self, alert: AlertRecord) -> None:
        """Record that an alert is settled."""
        entry = self._entries[alert.incident] = self.entry(alert.incident).after(alert)
        self.unsaved[self._prefix + alert.incident.encode()] = msgspec.json.encode(entry)

    def open_alerts(self) -> list[AlertRecord]:
        return [entry.open_alert for entry in self._entries.values() if entry.open_alert]

    def forget_old(self, now_s: float) -> None:
        for incident, entry in list(self._entries.items()):
            if not entry.open_alert and entry.written_s < now_s - RESOLVED_KEPT_S:
                del self._entries[incident]
                self.unsaved[self._prefix + incident.encode()] = None

    def _wanted(self, alert: AlertRecord) -> bool:
        options = self._options
        return (
            SEVERITY_RANK[alert.severity] >= SEVERITY_RANK[options.min_severity]
            and (not options.kinds or alert.kind in options.kinds)
            and (not options.zones or any(fnmatchcase(alert.zone, zone) for zone in options.zones))
            and (options.historic or not alert.historic)
            and (options.since is None or epoch_s(alert.time) >= options.since.timestamp())
        )


async def read_ledger(name: str, sink: Sink[Any]) -> Ledger:
    ledger = Ledger(name, sink.options)
    async for records in read_range(sink.settings, [ledger_topic(sink.settings)]):
        ledger.restore(records)
    return ledger
