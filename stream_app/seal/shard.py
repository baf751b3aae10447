"""One partition of the totals topic: closes its windows, forecasts its zones and checkpoints them."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from stream_app.engine import SENSORS_KEY, Engine
from stream_app.errors import UserError
from stream_app.fold.totals import ALL_ZONES, SensorTotals, WindowTotals, ZoneTotals
from stream_app.fold.windows import NEVER
from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.seal.closer import Closer, Snapshot
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Assembler, Chunk, Report, ResetModel, decode_message
from stream_app.seal.rows import SENSORS_SHARD, Row, engine_key, read_row, row_key, shard_key, unreadable
from stream_app.seal.segment import late_reason
from stream_app.settings import Settings
from stream_app.stored import NotSitcastsError, pack
from stream_app.times import iso

CLOCK_TOLERANCE_S = 1
Published = ForecastRecord | AlertRecord | RejectedRecord


class Change(NamedTuple):
    """A row to write, or with no value, to delete."""

    key: bytes
    value: bytes | None


class Shard:
    """Starts from the table's `rows`. Read the totals topic from `position` on."""

    def __init__(
        self, number: int, shards: int, settings: Settings, engine: Engine, rows: dict[bytes, bytes]
    ) -> None:
        self._number, self._shards, self._settings, self._engine = number, shards, settings, engine
        self._pace = Pace.of(settings)
        # The oldest row decides, which repairs a torn checkpoint and a stale owner's write.
        resumes = [self._restore(key, rows.pop(key)) for key in list(rows)]
        self._resume = min(resumes, key=lambda snapshot: snapshot.position, default=Snapshot())
        self._incomplete_through, self.position = self._resume.touched, self._resume.position
        self._written_resume = self._resume if resumes else None
        self._own_row_at: float = NEVER
        self._snapshots: dict[int, Snapshot] = {}
        self.closer, self._assembler = Closer(self._pace, self._resume), Assembler()
        self._stepped = set(engine.keys())
        self._always_admitted = {*settings.zones, ALL_ZONES, SENSORS_KEY}
        self._admitted = self._stepped - self._always_admitted
        self._saved_at = dict.fromkeys(self._stepped, float(NEVER))
        self._changed: dict[str, float | None] = {}
        """Rows that are behind, with the clock time at which a checkpoint first left them so."""
        self.relative_error: float | None = None

    def apply(self, offset: int, value: bytes, appended_at: float) -> Iterator[list[Published]]:
        """Take in one message, yielding what to publish window by window."""
        topic = self._settings.totals_topic
        place = f"{topic}/{self._number}/{offset}"
        try:
            message = decode_message(value)
        except NotSitcastsError:
            reason = "this record on an internal topic was not written by Sitcast"
            yield [
                RejectedRecord(
                    id=place,
                    cause="malformed",
                    reason=reason,
                    topic=topic,
                    partition=self._number,
                    offset=offset,
                )
            ]
        except UserError as error:
            raise UserError(f"Cannot read the record {place}: {error}.") from None
        else:
            if isinstance(message, ResetModel):
                self._reset(message.zone)
            elif report := self._assembler.add(message):
                # The broker's clock overrules a worker's that runs fast.
                report.claim = report.claim.no_later_than(appended_at + CLOCK_TOLERANCE_S)
                yield from self._take(message, report)
        self.position = offset + 1
        if self._assembler.is_between_reports:
            snapshot = self.closer.snapshot(self.position)
            self._snapshots[snapshot.touched] = snapshot

    @property
    def zones(self) -> int:
        return len(self._stepped) - (SENSORS_KEY in self._stepped)

    @property
    def unsaved_since(self) -> float | None:
        return next(iter(self._changed.values()), None)

    def checkpoint(self, clock: float, limit: int, min_age_s: float = 0) -> list[Change]:
        """Up to `limit` changed rows, longest unsaved first. Write them in order, after all that was yielded."""
        changes = []
        if self._written_resume is None:  # so that zones not yet saved are rebuilt from the start
            changes.append(self._own_row(clock))
        for touched in sorted(touched for touched in self._snapshots if touched <= self.closer.closed):
            self._resume = self._snapshots.pop(touched)
        ages = sorted((self._saved_at.get(key, 2 * NEVER), key) for key in self._changed)
        changes += [self._save(key, clock) for at, key in ages[:limit] if clock - at >= min_age_s]
        self._changed = {key: since or clock for key, since in self._changed.items()}
        is_due = changes or clock - self._own_row_at >= min_age_s
        if (
            is_due
            and self._written_resume is not self._resume
            and self._changed.keys() <= self._saved_at.keys()
        ):
            changes.append(self._own_row(clock))
        return changes

    def _take(self, chunk: Chunk, report: Report) -> Iterator[list[Published]]:
        windows = self.closer.accept(chunk.source, chunk.progress, report)
        yield [
            record
            for window, totals in windows.items()
            for record in self._add(chunk, report, window, totals)
        ]
        for window, totals in self.closer.close():
            if window > self._incomplete_through:
                yield self._forecast(window, totals)

    def _restore(self, key: bytes, value: bytes) -> Snapshot:
        try:
            row = read_row(value)
            fits = row.window_s == self._pace.window_s
            if fits and (name := engine_key(key)) is not None:
                self._engine.restore(name, row.state)
        except UserError as error:
            raise unreadable(key, error) from None
        self._pace.require_window(row.window_s)
        if row.shards != self._shards:
            raise UserError(
                f"The internal topics had {row.shards} partitions and now have {self._shards}, which would split "
                "each zone's history. Set a new `name` to start afresh from the source topics."
            )
        return row.resume

    def _add(self, chunk: Chunk, report: Report, window: int, totals: WindowTotals) -> list[RejectedRecord]:
        start = window * self._pace.window_s
        if window <= self.closer.closed:
            self.closer.add_strays(_as_late(totals, round(start - report.claim.marked_at)))
            refused, cause, reason = totals.zones, "late", late_reason(start)
        else:
            refused = {name: totals.zones.pop(name) for name in list(totals.zones) if not self._admits(name)}
            cause, reason = (
                "zones",
                "there are too many zones; raise `max_zones`, or check what fills the zone field",
            )
            self.closer.add(window, totals)
        topic, partition = chunk.source
        return [
            RejectedRecord(
                id=f"{topic}/{partition}/{report.start}/{iso(start)}/{name}/{sensor}",
                cause=cause,
                reason=reason,
                topic=topic,
                partition=partition,
                offset=report.start,
                last_offset=chunk.progress.offset - 1,
                count=count,
                sensor=sensor,
                zone=name,
            )
            for name, zone in refused.items()
            if name != ALL_ZONES or not self._settings.publishes_all
            for sensor, count in zone.sensors.items()
        ]

    def _admits(self, zone: str) -> bool:
        if zone in self._always_admitted:
            return True
        if len(self._admitted) * self._shards < self._settings.max_zones:
            self._admitted.add(zone)
        return zone in self._admitted

    def _forecast(self, window: int, totals: WindowTotals) -> list[Published]:
        for name in [name for name in totals.zones if not self._admits(name)]:
            del totals.zones[name]  # only a count of late events
        historic = (window + 1) * self._pace.window_s * 1000 <= (self.closer.started_ms or 0)
        closed = self._engine.close(window, totals, historic=historic)
        stepped = [record.zone for record in closed.forecasts]
        if self._number == SENSORS_SHARD and self._engine.last_window(SENSORS_KEY) == window:
            stepped.append(SENSORS_KEY)
        self._stepped.update(stepped)
        self._stepped.difference_update(closed.retired)
        self._admitted.difference_update(closed.retired)
        self._changed |= {key: self._changed.get(key) for key in (*stepped, *closed.retired)}
        errors = [r.model.relative_error for r in closed.forecasts if r.model.relative_error is not None]
        self.relative_error = median(errors) if errors else None
        return [*closed.forecasts, *closed.alerts]

    def _reset(self, zone: str) -> None:
        # A zone that was saved after this point has had its reset already.
        if zone in self._stepped and self._engine.last_window(zone) <= self.closer.closed:
            self._engine.reset_model(zone)
            self._changed.setdefault(zone)

    def _save(self, key: str, clock: float) -> Change:
        del self._changed[key]
        if key not in self._stepped:
            self._saved_at.pop(key, None)
            return Change(row_key(key), None)
        self._saved_at[key] = clock
        return Change(
            row_key(key), pack(Row(self._pace.window_s, self._shards, self._resume, self._engine.dump(key)))
        )

    def _own_row(self, clock: float) -> Change:
        self._written_resume, self._own_row_at = self._resume, clock
        return Change(shard_key(self._number), pack(Row(self._pace.window_s, self._shards, self._resume)))


def _as_late(totals: WindowTotals, clock_offset_s: int) -> WindowTotals:
    return WindowTotals(
        {name: ZoneTotals(late=sum(zone.sensors.values())) for name, zone in totals.zones.items()},
        {
            name: SensorTotals(zone=sensor.zone, late=sensor.events, clock_offset_s=clock_offset_s)
            for name, sensor in totals.sensors.items()
        },
    )
