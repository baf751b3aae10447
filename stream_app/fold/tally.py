"""Counts batches of events into window totals."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.placement import IGNORED_TIER, Placer
from stream_app.fold.totals import (
    ALL_ZONES,
    CONTRIBUTOR_LIMIT,
    TIERS,
    UNNAMED_SENSOR,
    SensorTotals,
    TierTotals,
    WindowTotals,
    ZoneTotals,
    add_counts,
    bounded_sensor,
    is_ordinary,
)
from stream_app.read.event import Events, Rejection
from stream_app.times import iso

EARLIEST_TIME = 946_684_800  # 2000-01-01
FUTURE_LIMIT_S = 3600
NAME_LIMIT = 256
_HAS_CONTRIBUTORS = [not is_ordinary(grade) for grade, _ in TIERS]
# dict.update would replace counts; Counter's adds them in C, and works on any dict.
_count_into: Any = Counter.update


def sensor_name(name: str | None) -> str:
    return name[:NAME_LIMIT] if name else UNNAMED_SENSOR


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
        self.cells = 0
        """How many zone-window tiers are held, as a measure of memory."""

    def add(self, events: Events, keep: NDArray[np.bool_]) -> int:
        """Count the events marked in `keep`; return how many of them an ignore rule matched."""
        rows = np.flatnonzero(keep)
        if not len(rows):
            return 0
        zone, zone_names, tier = self._placer.place(events)
        window = (events.time[rows] // self._window_s).astype(np.int64)
        cell = ((window - window.min()) * len(zone_names) + zone[rows]) * (IGNORED_TIER + 1) + tier[rows]
        # Narrow keys get numpy's radix sort.
        order = np.argsort(cell.astype(np.min_scalar_type(cell.max())), kind="stable")
        rows, cell = rows[order], cell[order]
        starts = np.flatnonzero(np.diff(cell, prepend=-1))
        counts = events.count[rows]
        weights = None if (counts == 1).all() else counts.tolist()
        sensors = _gather(events.sensor, rows)
        columns = [
            _gather(c, rows) for c in (events.src_ip, events.dst_ip, events.dst_port, events.signature)
        ]
        for (start, end), number, zone_index, tier_index, total in zip(
            pairwise([*starts.tolist(), len(rows)]),
            window[order[starts]].tolist(),
            zone[rows[starts]].tolist(),
            tier[rows[starts]].tolist(),
            np.add.reduceat(counts, starts).tolist(),
            strict=True,
        ):
            own_weights = weights and weights[start:end]
            totals = self._zone(number, zone_names[zone_index])
            heard: dict[str | None, int] = {}
            _count(heard, sensors[start:end], own_weights)
            self._add_sensors(number, zone_names[zone_index], heard)
            if tier_index == IGNORED_TIER:
                totals.ignored += total
                continue
            if tier_index not in totals.tiers:
                totals.tiers[tier_index] = TierTotals()
                self.cells += 1
            into = totals.tiers[tier_index]
            into.events += total
            if _HAS_CONTRIBUTORS[tier_index]:
                for counter, column in zip(_counters(into), columns, strict=True):
                    _count(counter, column[start:end], own_weights)
                into.trim(above=16 * CONTRIBUTOR_LIMIT)
        return int(counts[tier[rows] == IGNORED_TIER].sum())

    def drain(self) -> dict[int, WindowTotals]:
        """Hand over the totals by window, and start again from nothing."""
        windows, self._windows, self.cells = self._windows, {}, 0
        for totals in windows.values():
            whole = ZoneTotals()
            for zone in totals.zones.values():
                for tier in zone.tiers.values():
                    _tidy(tier)
                if self._placer.publishes_all:
                    whole.merge(zone)
            if self._placer.publishes_all:
                totals.zones[ALL_ZONES] = whole
        return windows

    def _zone(self, window: int, name: str) -> ZoneTotals:
        if window not in self._windows:
            self._windows[window] = WindowTotals()
        zones = self._windows[window].zones
        if name not in zones:
            zones[name] = ZoneTotals()
        return zones[name]

    def _add_sensors(self, window: int, zone: str, heard: dict[str | None, int]) -> None:
        totals = self._windows[window]
        for raw_name, count in heard.items():
            name = bounded_sensor(totals.sensors, sensor_name(raw_name))
            add_counts(totals.zones[zone].sensors, [(name, count)])
            totals.sensors.setdefault(name, SensorTotals(zone=zone)).merge(SensorTotals(count, zone))


def _gather(column: Sequence[Any], rows: NDArray[np.intp]) -> list[Any]:
    gathered: list[Any] = np.fromiter(column, object, len(column))[rows].tolist()
    return gathered


def _count(into: dict[Any, int], keys: list[Any], weights: list[int] | None) -> None:
    if weights:
        add_counts(into, zip(keys, weights, strict=True))
    else:
        _count_into(into, keys)


def _counters(tier: TierTotals) -> tuple[dict[Any, int], ...]:
    return tier.sources, tier.targets, tier.ports, tier.signatures


def _tidy(tier: TierTotals) -> None:
    """Absent and overlong keys are dealt with here, once for each key rather than for each event."""
    for counter in _counters(tier):
        counter.pop(None, None)
    tier.trim()
    for counter in (tier.sources, tier.targets, tier.signatures):
        if max(map(len, counter), default=0) > NAME_LIMIT:
            long = [key for key in counter if len(key) > NAME_LIMIT]
            add_counts(counter, [(key[:NAME_LIMIT], counter.pop(key)) for key in long])
