"""Turns a file's lines into records that a worker will read just as a backtest reads the file."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json

from stream_app.read.clock import EARLIEST_REAL_TIME, USUAL_SPELLING, Clock, FileClock, Stamp
from stream_app.read.event import GRADES, Kind, Reading
from stream_app.read.files import Chunk, dated_only, read_file
from stream_app.read.layouts import NativeEvent
from stream_app.read.lines import name_of
from stream_app.read.merge import Timed
from stream_app.read.reader import Reader
from stream_app.read.stamps import Spelling
from stream_app.settings import Settings
from stream_app.times import DAY_S

_QUOTED_BYTES = 100_000  # however it is escaped, the record stays below Kafka's limit


@dataclass
class Account:
    """What was sent, in records."""

    by_topic: Counter[str] = field(default_factory=Counter)
    events: int = 0
    rewritten: int = 0
    unreadable: int = 0
    first_unreadable: str = ""
    earliest: float = np.inf
    latest: float = 0.0


class _ComparingClock(FileClock):
    """Notes when a worker might read a time otherwise. Only then need the lines be read a second time."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._workers, self._now = Clock(settings), time.time()
        self.in_doubt = False

    def time(
        self, stamp: Stamp, sensor: str | None, arrival: float, spelling: Spelling = USUAL_SPELLING
    ) -> float:
        ours = super().time(stamp, sensor, arrival, spelling)
        # A time after the file's date can have its year corrected.
        if ours > arrival + DAY_S or ours != self._workers.time(stamp, sensor, self._now, spelling):
            self.in_doubt = True
        return ours


class Replay:
    def __init__(self, settings: Settings, topics: Mapping[Kind, str]) -> None:
        self._settings = settings
        self._worker = Reader(settings)
        self._topics = np.array([topics[grade.kind] for grade in GRADES], object)
        self.account = Account()

    def records(self, path: Path) -> Iterator[list[Timed]]:
        """A line that is no event travels with the event before it, or else with the first of its chunk."""
        moment, grade = 0.0, 0
        clock = _ComparingClock(self._settings)
        for chunk in read_file(path, self._settings, clock):
            alike = not (clock.in_doubt or chunk.needs_header or chunk.reading.undated)
            chunk, clock.in_doubt = chunk._replace(reading=dated_only(chunk.reading)), False
            values = chunk.lines if alike else self._values(chunk)
            events = chunk.reading.events
            self._count(chunk, path)
            order = np.argsort(events.line)
            times, grades = events.time[order], events.grade[order]
            if len(events) and not moment:
                moment, grade = times[0], grades[0]
            before = np.searchsorted(events.line[order], np.arange(len(chunk.lines)), "right")
            times, grades = np.append(moment, times)[before], np.append(grade, grades)[before]
            moment, grade = times[-1], grades[-1]
            records = zip(times.tolist(), self._topics[grades].tolist(), values, strict=True)
            yield [record for record in records if record[2] and not record[2].isspace()]

    def _values(self, chunk: Chunk) -> list[bytes]:
        """Empty for a line that is not to be sent."""
        ours, theirs = chunk.reading, self._worker.read(chunk.lines, time.time())
        values = chunk.lines.copy()
        unreadable = {rejection.line: rejection.reason for rejection in ours.rejected}
        for rejection in theirs.rejected:
            if unreadable.pop(rejection.line, None) is None:
                values[rejection.line] = b""  # headers and titles mean nothing to a worker
        # By themselves, these would pass for something else.
        for line, reason in unreadable.items():
            text = values[line][:_QUOTED_BYTES].decode(errors="replace")
            values[line] = json.encode({"unreadable": reason, "line": text})
        for line, event in _read_otherwise(ours, theirs):
            values[line] = json.encode(event)
            self.account.rewritten += 1
        return values

    def _count(self, chunk: Chunk, path: Path) -> None:
        account, reading = self.account, chunk.reading
        times = reading.events.time[reading.events.time >= EARLIEST_REAL_TIME]
        account.events += len(reading.events)
        account.earliest = times.min(initial=account.earliest)
        account.latest = times.max(initial=account.latest)
        if reading.rejected and not account.unreadable:
            first = reading.rejected[0]
            account.first_unreadable = f"{name_of(path)} line {chunk.first_line + first.line}: {first.reason}"
        account.unreadable += len(reading.rejected)


def _read_otherwise(ours: Reading, theirs: Reading) -> Iterator[tuple[int, NativeEvent]]:
    """Our events that a worker would not get from the same lines."""
    pairs = zip(ours.events.columns(), theirs.events.columns(), strict=True)
    if all(np.array_equal(a, b) if isinstance(a, np.ndarray) else list(a) == list(b) for a, b in pairs):
        return
    same = set(theirs.events.rows())
    for row in ours.events.rows():
        if row not in same:
            line, moment, grade, count, *rest = row
            fields: list[Any] = [moment, *GRADES[grade], *rest, count if count > 1 else None]
            yield line, NativeEvent(*fields)
