"""Gathers what the formats make of a batch's lines."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.read.clock import Clock
from stream_app.read.columns import Faults
from stream_app.read.event import Event, Events, Reading, Rejection
from stream_app.read.formats import eve
from stream_app.read.layouts import Columns, Layout, Row, row_columns
from stream_app.read.origin import Origin
from stream_app.read.stamps import Spelling
from stream_app.read.values import COUNT_LIMIT, Unreadable
from stream_app.read.vocabulary import Vocabularies

Outcome = Event | eve.EveRecord | Row | None
"""An event, a record that is read with others of its format, or None for a line that is ignored."""


class Batch:
    def __init__(
        self, size: int, arrival: NDArray[np.float64] | float, clock: Clock, known: Vocabularies
    ) -> None:
        self.arrival = np.broadcast_to(np.asarray(arrival, np.float64), size)
        self._clock, self._known = clock, known
        self._parts: list[Events] = []
        self._events: dict[int, Event] = {}
        self._eve: dict[int, eve.EveRecord] = {}
        self._rows: defaultdict[Layout, dict[int, list[Any]]] = defaultdict(dict)
        self._repeats: dict[int, int] = {}
        self._formats: defaultdict[str, list[int]] = defaultdict(list)
        self._format_arrays: list[tuple[str, list[int] | NDArray[np.int64]]] = []
        self._ignored = 0
        self._rejected: list[Rejection] = []
        self._undated: list[int] = []

    def add(self, line: int, outcome: Outcome, origin: Origin) -> None:
        self._formats[origin.format].append(line)
        if outcome is None:
            self._ignored += 1
        elif isinstance(outcome, Event):
            self._events[line] = outcome
        elif isinstance(outcome, Row):
            self._rows[outcome.layout][line] = outcome.values
        else:
            self._eve[line] = outcome
        if origin.repeats > 1:
            self._repeats[line] = origin.repeats
        if origin.undated:
            self._undated.append(line)

    def reject(self, line: int, problem: Unreadable, origin: Origin) -> None:
        self._formats[origin.format].append(line)
        self._rejected.append(Rejection(line, problem.cause, str(problem), origin.sensor))

    def add_eve(self, lines: NDArray[np.int64], records: list[eve.EveRecord]) -> None:
        self._format_arrays.append((eve.NAME, lines))
        self._read_eve(lines, records)

    def add_columns(self, lines: NDArray[np.int64], raw: Columns, layout: Layout, spelling: Spelling) -> None:
        self._format_arrays.append((layout.name, lines))
        self._keep(*layout.read(lines, raw, self.arrival[lines], self._clock, spelling, self._known))

    def reading(self) -> Reading:
        if self._eve:
            self._read_eve(np.array(list(self._eve)), list(self._eve.values()))
        for layout, rows in self._rows.items():
            lines = np.array(list(rows))
            raw = row_columns(rows.values())
            self._keep(
                *layout.read(lines, raw, self.arrival[lines], self._clock, layout.spelling, self._known)
            )
        if self._events or not self._parts:
            self._parts.append(Events.of(list(self._events), list(self._events.values()), self._known))
        events = Events.joined(self._parts)
        if self._repeats:
            repeats = [self._repeats.get(line, 1) for line in events.line.tolist()]
            events.count = np.minimum(events.count * np.array(repeats, np.int64), COUNT_LIMIT)
        self._rejected.sort(key=lambda rejection: rejection.line)
        formats = [*self._format_arrays, *self._formats.items()]
        return Reading(events, self._ignored, self._rejected, formats, self._undated)

    def _read_eve(self, lines: NDArray[np.int64], records: list[eve.EveRecord]) -> None:
        events, faults = eve.read_batch(lines, records, self.arrival, self._clock, self._known)
        self._ignored += len(records) - len(events)
        self._keep(events, faults)

    def _keep(self, events: Events, faults: Faults) -> None:
        if faults:
            sound = np.ones(len(events), bool)
            sound[list(faults)] = False
            self._rejected += [
                Rejection(int(events.line[row]), problem.cause, str(problem), events.sensor[row])
                for row, problem in faults.items()
            ]
            events = events.where(sound)
        self._parts.append(events)
