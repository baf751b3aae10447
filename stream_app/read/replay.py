"""Turns a file's lines into records that a worker will read just as a backtest reads the file."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import json

from stream_app.read.clock import EARLIEST_REAL_TIME
from stream_app.read.event import GRADES, Events, Kind, Reading
from stream_app.read.files import Chunk, read_file
from stream_app.read.layouts import NativeEvent
from stream_app.read.lines import name_of
from stream_app.read.merge import Timed
from stream_app.read.reader import Reader
from stream_app.settings import Settings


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


class Replay:
    def __init__(self, settings: Settings, topics: Mapping[Kind, str]) -> None:
        self._settings = settings
        self._worker = Reader(settings)
        self._topics = np.array([topics[grade.kind] for grade in GRADES], object)
        self.account = Account()

    def records(self, path: Path) -> Iterator[list[Timed]]:
        """A line that is no event travels with the event before it, or else with the first of its chunk."""
        moment, grade = 0.0, 0
        for chunk in read_file(path, self._settings):
            events = chunk.reading.events
            self._count(chunk, path)
            order = np.argsort(events.line)
            times, grades = events.time[order], events.grade[order]
            if len(events) and not moment:
                moment, grade = times[0], grades[0]
            before = np.searchsorted(events.line[order], np.arange(len(chunk.lines)), "right")
            times, grades = np.append(moment, times)[before], np.append(grade, grades)[before]
            moment, grade = times[-1], grades[-1]
            records = zip(times.tolist(), self._topics[grades].tolist(), self._values(chunk), strict=True)
            yield [record for record in records if record[2] and not record[2].isspace()]

    def _values(self, chunk: Chunk) -> list[bytes]:
        """Empty for a line that is not to be sent."""
        ours, theirs = chunk.reading, self._worker.read(chunk.lines, time.time())
        values = chunk.lines.copy()
        unreadable = {rejection.line for rejection in ours.rejected}
        # Headers and titles mean nothing to a worker.
        for rejection in theirs.rejected:
            if rejection.line not in unreadable:
                values[rejection.line] = b""
        for line in unreadable - {rejection.line for rejection in theirs.rejected}:
            values[line] = b"unreadable row: " + values[line]  # by itself, it would pass for something else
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
    if all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs):
        return
    same = set(_rows(theirs.events))
    for row in _rows(ours.events):
        if row not in same:
            line, moment, grade, count, *rest = row
            fields: list[Any] = [moment, *GRADES[grade], *rest, count if count > 1 else None]
            yield line, NativeEvent(*fields)


def _rows(events: Events) -> Iterator[tuple[Any, ...]]:
    return zip(*[c.tolist() if isinstance(c, np.ndarray) else c for c in events.columns()], strict=True)
