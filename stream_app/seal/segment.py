"""Folds a run of one source partition's records. What is counted depends on the records and the bookmark alone."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.placement import Placer
from stream_app.fold.tally import EARLIEST_TIME, Tally, check_times, sensor_name
from stream_app.fold.totals import ALL_ZONES, SensorTotals, WindowTotals, ZoneTotals, bounded_sensor
from stream_app.read.event import Events, Reading, Rejection
from stream_app.records import RejectedRecord
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Source
from stream_app.times import iso

AHEAD_TOLERANCE_S = 120
RAW_LIMIT_BYTES = 8192

ReadLines = Callable[[Sequence[bytes | None], NDArray[np.float64]], Reading]


class Records(NamedTuple):
    """Consecutive Kafka records, as columns."""

    values: list[bytes | None]
    offsets: NDArray[np.int64]
    stamps: NDArray[np.float64]
    """Kafka's timestamps, in seconds."""

    def split(self, offset: int) -> tuple["Records", "Records"]:
        """Those before `offset`, and the rest."""
        at = int(np.searchsorted(self.offsets, offset))
        return Records(*(column[:at] for column in self)), Records(*(column[at:] for column in self))  # type: ignore[arg-type]


class Segment:
    def __init__(
        self, source: Source, pace: Pace, read: ReadLines, placer: Placer, *, closed: int, opened_at: float
    ) -> None:
        self._source, self._pace, self._read, self._placer = source, pace, read, placer
        self.closed, self.opened_at = closed, opened_at
        self.tally = Tally(placer, pace.window_s)
        self.strays = WindowTotals()
        self.rejected: list[RejectedRecord] = []
        self.earliest = float("inf")
        """Of the counted events' times."""
        self.records = self.counted = self.ignored = 0

    @property
    def has_faults(self) -> bool:
        return bool(self.rejected or self.strays.sensors)

    def add(self, records: Records, clock: float) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Return the counted events' times, none later than its record's timestamp, and which were ahead of it."""
        latest_arrival = self.opened_at + self._pace.window_s  # no segment stays open for longer
        stamps = np.where(records.stamps < EARLIEST_TIME, latest_arrival, records.stamps).clip(
            max=latest_arrival
        )
        reading = self._read(records.values, stamps)
        events = reading.events
        stamps = stamps[events.line]
        possible, impossible = check_times(events, stamps)
        late = possible & (events.time < (self.closed + 1) * self._pace.window_s)
        keep = possible & ~late
        muted = self.tally.add(events, keep)
        self.earliest = float(events.time[keep].min(initial=self.earliest))

        offset_s = events.time - stamps.clip(max=clock)
        ahead = offset_s > AHEAD_TOLERANCE_S
        self._note_strays(events, offset_s, late, ahead)
        rejections = sorted(
            [*reading.rejected, *impossible, *_late_rejections(events, late)], key=attrgetter("line")
        )
        self.rejected += (self._record(rejection, records) for rejection in rejections)
        self.records += len(records.values)
        self.counted += int(events.count[keep].sum()) - muted
        self.ignored += reading.ignored + muted
        return events.time.clip(max=stamps)[keep], ahead[keep]

    def _note_strays(
        self, events: Events, offset_s: NDArray[np.float64], late: NDArray[np.bool_], ahead: NDArray[np.bool_]
    ) -> None:
        rows = np.flatnonzero(late | ahead).tolist()
        if not rows:
            return
        zone, zone_names, _ = self._placer.place(events)
        for row in rows:
            count, name = int(events.count[row]), zone_names[zone[row]]
            late_count = count if late[row] else 0
            stray = SensorTotals(0, name, late_count, count - late_count, round(min(offset_s[row], 1e12)))
            sensor = bounded_sensor(self.strays.sensors, sensor_name(events.sensor[row]))
            self.strays.sensors.setdefault(sensor, SensorTotals(zone=name)).merge(stray)
            for charged in (name, ALL_ZONES)[: 1 + self._placer.publishes_all] if late_count else ():
                self.strays.zones.setdefault(charged, ZoneTotals()).late += late_count

    def _record(self, rejection: Rejection, records: Records) -> RejectedRecord:
        topic, partition = self._source
        value, offset = records.values[rejection.line], int(records.offsets[rejection.line])
        return RejectedRecord(
            id=f"{topic}/{partition}/{offset}",
            cause=rejection.cause,
            reason=rejection.reason,
            topic=topic,
            partition=partition,
            offset=offset,
            count=rejection.count,
            sensor=rejection.sensor and sensor_name(rejection.sensor),
            raw=None if value is None else value[:RAW_LIMIT_BYTES].decode(errors="backslashreplace"),
        )


def late_reason(time: float) -> str:
    return f"late: the window of {iso(time)} had closed; check the sensor's clock and time zone, or raise `grace`"


def _late_rejections(events: Events, late: NDArray[np.bool_]) -> list[Rejection]:
    return [
        Rejection(
            int(events.line[row]),
            "late",
            late_reason(events.time[row]),
            events.sensor[row],
            int(events.count[row]),
        )
        for row in np.flatnonzero(late).tolist()
    ]
