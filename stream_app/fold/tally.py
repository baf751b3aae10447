"""Counts batches of events into window totals."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.keys import KeyCounts
from stream_app.fold.placement import IGNORED_TIER, Placer
from stream_app.fold.totals import (
    ALL_ZONES,
    CONTRIBUTOR_LIMIT,
    CONTRIBUTOR_LISTS,
    TIERS,
    UNNAMED_SENSOR,
    SensorTotals,
    TierTotals,
    WindowTotals,
    ZoneTotals,
    add_counts,
    bounded_sensor,
    is_ordinary,
    plain_name,
)
from stream_app.read.event import Events, Rejection
from stream_app.read.vocabulary import Column, Vocabulary
from stream_app.times import iso

EARLIEST_TIME = 946_684_800  # 2000-01-01
FUTURE_LIMIT_S = 3600
NAME_LIMIT = 256
_HAS_CONTRIBUTORS = np.array([*(not is_ordinary(grade) for grade, _ in TIERS), False])
_UNSETTLED_BYTES = 24 * 2**20


def sensor_name(name: str | None) -> str:
    return plain_name(name) if name else UNNAMED_SENSOR


def check_times(
    events: Events, arrival: NDArray[np.float64] | float
) -> tuple[NDArray[np.bool_], list[Rejection]]:
    """Which events have a possible time, given when they arrived, and a rejection for each of the rest."""
    possible = (events.time >= EARLIEST_TIME) & (events.time <= arrival + FUTURE_LIMIT_S)
    rejections = []
    for row in np.flatnonzero(~possible).tolist():
        time = events.time[row]
        written = f" {iso(time)}" if 0 <= time < 2e11 else ""
        problem = "is more than an hour in the future" if time > EARLIEST_TIME else "is before the year 2000"
        reason = f"the time{written} {problem}; check the sensor's clock and time zone"
        rejections.append(
            Rejection(int(events.line[row]), "time", reason, events.sensor[row], int(events.count[row]))
        )
    return possible, rejections


class Tally:
    """The totals of everything added since the last `drain`."""

    def __init__(self, placer: Placer, window_s: int) -> None:
        self._placer, self._window_s = placer, window_s
        self._windows: dict[int, WindowTotals] = {}
        self._settled_cells = 0
        self._start_counting()

    @property
    def cells(self) -> int:
        """How many tiers of zones and windows are held, as a measure of memory."""
        return self._settled_cells + len(self._cells)

    def add(self, events: Events, keep: NDArray[np.bool_]) -> int:
        """Count the events marked in `keep`; return how many of them an ignore rule matched."""
        rows = np.flatnonzero(keep)
        if not len(rows):
            return 0
        columns: list[Column[Any]] = [events.src_ip, events.dst_ip, events.dst_port, events.signature]
        if not all(map(KeyCounts.accepts, self._contributors, columns)):
            self._settle()
        zone, zone_names, tier = self._placer.place(events)
        tier, counts = tier[rows], events.count[rows]
        window = np.floor(events.time[rows] / self._window_s).astype(np.int64)
        cells = self._cell_numbers(window, zone[rows], zone_names, tier)
        self._sensors.add(self._sensor_names.encode(events.sensor).take(rows), cells, counts)
        ignored = int(counts[tier == IGNORED_TIER].sum())
        if not (matters := _HAS_CONTRIBUTORS[tier]).all():
            rows, cells, counts = rows[matters], cells[matters], counts[matters]
        if len(rows):
            for contributors, column in zip(self._contributors, columns, strict=True):
                contributors.add(column.take(rows), cells, counts)
        held_bytes = self._sensor_names.bytes + sum(
            keys.bytes for keys in (self._sensors, *self._contributors)
        )
        if held_bytes > _UNSETTLED_BYTES:
            self._settle()
        return ignored

    def drain(self) -> dict[int, WindowTotals]:
        """Hand over the totals by window, and start again from nothing."""
        self._settle()
        windows, self._windows, self._settled_cells = self._windows, {}, 0
        for totals in windows.values():
            if self._placer.publishes_all:
                whole = ZoneTotals()
                for zone in totals.zones.values():
                    whole.merge(zone)
                totals.zones[ALL_ZONES] = whole
            for zone in totals.zones.values():
                for tier in zone.tiers.values():
                    tier.trim()
        return windows

    def _start_counting(self) -> None:
        self._cells: defaultdict[tuple[int, str, int], int] = defaultdict(count().__next__)
        self._sensor_names: Vocabulary[str | None] = Vocabulary()
        self._sensors, self._contributors = KeyCounts(), [KeyCounts() for _ in CONTRIBUTOR_LISTS]

    def _cell_numbers(
        self,
        window: NDArray[np.int64],
        zone: NDArray[np.int64],
        zone_names: list[str],
        tier: NDArray[np.int64],
    ) -> NDArray[np.int64]:
        key = ((window - window.min()) * len(zone_names) + zone) * (IGNORED_TIER + 1) + tier
        # Narrow keys get numpy's radix sort.
        _, first, which = np.unique(
            key.astype(np.min_scalar_type(key.max())), return_index=True, return_inverse=True
        )
        names = map(zone_names.__getitem__, zone[first].tolist())
        cells = zip(window[first].tolist(), names, tier[first].tolist(), strict=True)
        return np.fromiter(map(self._cells.__getitem__, cells), np.int64, len(first))[which]

    def _settle(self) -> None:
        """Turn the arrays into totals, which keep only the most frequent contributors."""
        tiers = [TierTotals() for _ in self._cells]
        for name, contributors in zip(CONTRIBUTOR_LISTS, self._contributors, strict=True):
            for cell, counts, is_cut in contributors.by_cell(CONTRIBUTOR_LIMIT + 1):  # one may be None
                counts.pop(None, None)
                setattr(tiers[cell], name, counts if name == "ports" else _shortened(counts))
                tiers[cell].approximate |= is_cut
        for place, tier, (_, heard, _) in zip(self._cells, tiers, self._sensors.by_cell(), strict=True):
            self._settle_cell(*place, tier, heard)
        self._start_counting()

    def _settle_cell(
        self, window: int, name: str, index: int, tier: TierTotals, heard: dict[str | None, int]
    ) -> None:
        totals = self._windows.setdefault(window, WindowTotals())
        zone = totals.zones.setdefault(name, ZoneTotals())
        for raw_name, events in heard.items():
            sensor = bounded_sensor(totals.sensors, sensor_name(raw_name))
            zone.sensors[sensor] = zone.sensors.get(sensor, 0) + events
            totals.sensors.setdefault(sensor, SensorTotals(zone=name)).merge(SensorTotals(events, name))
            tier.events += events
        if index == IGNORED_TIER:
            zone.ignored += tier.events
        elif zone.tiers.setdefault(index, tier) is tier:
            self._settled_cells += 1
        else:
            zone.tiers[index].merge(tier)


def _shortened(counts: dict[str, int]) -> dict[str, int]:
    if max(map(len, counts), default=0) > NAME_LIMIT:
        long = [key for key in counts if len(key) > NAME_LIMIT]
        add_counts(counts, [(key[:NAME_LIMIT], counts.pop(key)) for key in long])
    return counts
