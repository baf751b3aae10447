"""What a worker tells Prometheus."""

import time
from collections import Counter as Tally
from collections.abc import Iterable, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from stream_app.fold.totals import bounded_sensor
from stream_app.fold.windows import NEVER
from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.seal.segment import Segment
from stream_app.seal.shard import Change, Published, Shard
from stream_app.worker.fetches import Fetch


class Metrics:
    def __init__(self, window_s: int) -> None:
        self._window_s = window_s
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"sitcast_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"sitcast_{name}", meaning, labels, registry=registry)

        self._events = counter("events", "Events by outcome: counted, ignored, late or rejected.", "outcome")
        self._rejected = counter("rejected", "Late and unreadable events.", "sensor", "cause")
        self._forecasts = counter("forecasts", "Forecast records published.")
        self._alerts = counter("alerts", "Alert records published.", "kind", "state")
        self._checkpoint_bytes = counter("checkpoint_bytes", "Bytes written to the state topic.")
        self._lag = gauge("lag_records", "Records not yet read.", "topic", "partition")
        self._delay = gauge(
            "watermark_delay_seconds", "Time since the end of the last closed window.", "shard"
        )
        self._age = gauge("checkpoint_age_seconds", "Age of the oldest change that is not saved.", "shard")
        self._zones = gauge("zones", "Zones held.", "shard")
        self._error = gauge("model_relative_error", "Median one-step error over the last value's.", "shard")
        for outcome in ("counted", "ignored", "late", "rejected"):
            self._events.labels(outcome)
        self._sensors: dict[str, None] = {}

    def note_position(self, fetch: Fetch) -> None:
        if fetch.log_end is not None:
            self._lag.labels(*fetch.partition).set(max(0, fetch.log_end - fetch.end))

    def note_segment(self, segment: Segment) -> None:
        self._events.labels("counted").inc(segment.counted)
        self._events.labels("ignored").inc(segment.ignored)
        self._note_rejected(segment.rejected)

    def note_published(self, records: Sequence[Published]) -> None:
        self._forecasts.inc(sum(isinstance(record, ForecastRecord) for record in records))
        self._note_rejected(record for record in records if isinstance(record, RejectedRecord))
        for record in records:
            if isinstance(record, AlertRecord):
                self._alerts.labels(record.kind, record.state).inc()

    def note_checkpoint(self, changes: Sequence[Change]) -> None:
        self._checkpoint_bytes.inc(sum(len(change.value or b"") for change in changes))

    def note_shard(self, number: int, shard: Shard) -> None:
        self._zones.labels(number).set(shard.zones)
        if shard.relative_error is not None:
            self._error.labels(number).set(shard.relative_error)
        # As functions of the clock, so that they keep rising when the worker is stuck.
        since = shard.unsaved_since
        self._age.labels(number).set_function(lambda: time.time() - since if since else 0)
        if shard.closer.closed != NEVER:
            closed_at = (shard.closer.closed + 1) * self._window_s
            self._delay.labels(number).set_function(lambda: time.time() - closed_at)

    def forget_partitions(self) -> None:
        for gauge in (self._lag, self._delay, self._age, self._zones, self._error):
            gauge.clear()

    def _note_rejected(self, records: Iterable[RejectedRecord]) -> None:
        counts: Tally[tuple[str, str]] = Tally()
        for record in records:
            counts[record.sensor or "", record.cause] += record.count
        for (name, cause), count in counts.items():
            sensor = bounded_sensor(self._sensors, name)
            self._sensors[sensor] = None
            self._rejected.labels(sensor, cause).inc(count)
            self._events.labels("late" if cause == "late" else "rejected").inc(count)
