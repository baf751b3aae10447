"""Reads ready-made values from CSV."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.errors import UserError
from stream_app.read.numbers import read_numbers
from stream_app.read.sheets import Sheet
from stream_app.settings import Settings
from stream_app.settings.inputs import LayoutSettings
from stream_app.times import duration_text, iso

_UNNAMED_ZONE = "default"
_TIME_NAMES = ("time", "timestamp", "datetime", "date")
_JITTER = 0.1  # of a window; it also covers the days on which clocks change
_STRAY_SHARE = 0.1

Rows = NDArray[np.intp]


class ZoneSeries(NamedTuple):
    """Window starts in epoch seconds, rising, and their values."""

    times: NDArray[np.int64]
    values: NDArray[np.float64]


class Series(NamedTuple):
    window_s: int
    zones: dict[str, ZoneSeries]


def read_series(path: Path, settings: Settings) -> Series:
    """Rows can come in any order. A row that is absent, or has no value, is a gap."""
    layouts = [*settings.layouts.values(), *(LayoutSettings(time=[name]) for name in _TIME_NAMES)]
    choices = [(layout, [*layout.time, layout.value or "value"]) for layout in layouts]
    sheet = Sheet(path, settings, choices, "`time` and `value` (a [layouts.NAME] table can name others)")
    zones = [zone or _UNNAMED_ZONE for zone in sheet.zones(sheet.layout.zone or "zone")]
    times = np.round(sheet.times(zones, sheet.layout.time)[0]).astype(np.int64)
    values = np.array(read_numbers(sheet, sheet.layout.value or "value"))
    rows_by_zone: dict[str, list[int]] = {}
    for row in np.argsort(times, kind="stable").tolist():
        rows_by_zone.setdefault(zones[row], []).append(row)
    zone_rows = {zone: np.array(rows_by_zone[zone]) for zone in sorted(rows_by_zone)}
    window_s = _spacing([times[rows] for rows in zone_rows.values()], sheet.name)
    series = {}
    for zone, rows in zone_rows.items():
        times[rows] = _on_grid(times, rows, window_s, sheet)
        if len(rows := _without_repeats(times, values, rows[~np.isnan(values[rows])], sheet)):
            series[zone] = ZoneSeries(times[rows], values[rows])
    if not series:
        raise UserError(f"{sheet.name} has no values.")
    return Series(window_s, series)


def _spacing(times: list[NDArray[np.int64]], file_name: str) -> int:
    steps = np.concatenate([np.zeros(1, np.int64), *map(np.diff, times)])
    sizes, counts = np.unique(steps[steps > 0], return_counts=True)
    if not len(sizes):
        raise UserError(f"{file_name} needs at least two different times in a zone, to tell the window.")
    usual = int(sizes[counts.argmax()])
    # With many gaps, the commonest step can be several windows. But a stray row must not halve the window.
    are_many = counts[sizes % usual > 0].sum() > _STRAY_SHARE * counts.sum()
    if are_many and sizes[0] > _JITTER * usual and not (sizes % sizes[0]).any():
        return int(sizes[0])
    minutes = round(usual / 60) * 60
    return (
        minutes if len(sizes) > 2 and (sizes % usual).any() and abs(usual - minutes) < 0.02 * usual else usual
    )


def _on_grid(times: NDArray[np.int64], rows: Rows, window_s: int, sheet: Sheet) -> NDArray[np.int64]:
    phases, counts = np.unique(times[rows] % window_s, return_counts=True)
    phase = phases[counts.argmax()]
    snapped = np.round((times[rows] - phase) / window_s).astype(np.int64) * window_s + phase
    for row in rows[abs(snapped - times[rows]) > _JITTER * window_s][:1].tolist():
        raise sheet.error(
            row,
            f"{iso(times[row])} falls between the other rows, which are {duration_text(window_s)} apart; "
            "a series needs evenly spaced times, though it can have gaps",
        )
    return snapped  # type: ignore[no-any-return]


def _without_repeats(times: NDArray[np.int64], values: NDArray[np.float64], rows: Rows, sheet: Sheet) -> Rows:
    repeats = np.flatnonzero(np.diff(times[rows]) == 0)
    for place in repeats[values[rows[repeats]] != values[rows[repeats + 1]]][:1].tolist():
        raise sheet.error(
            rows[place + 1],
            f"line {sheet.line(rows[place])} gives {iso(times[rows[place]])} another value; keep one row, "
            "add a `zone` column, or set `timezone` if these are local times",
        )
    return np.delete(rows, repeats)
