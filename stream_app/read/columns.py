"""Cleans whole columns at once, for the formats that are read by the batch."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stream_app.read.clock import LATEST_TIME, Clock
from stream_app.read.stamps import Spelling
from stream_app.read.values import Key, Memo, Unreadable, Value

Faults = dict[int, Unreadable]
"""What is wrong with each row that cannot be counted."""

_ZONED_ISO = re.compile(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d((?:\.\d{1,9})?)(?:Z|[+-]\d\d:?\d\d)\n")
_ISO_WIDTHS = range(21, 37)  # with the line feed that ends each stamp
_SECOND_COLUMNS = [17, 18]
_FRACTION_START = 20
_MICROSECONDS_BY_DIGIT = np.array([1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1, 0, 0, 0])
_EXACT_YEARS = range(1970, 2200)  # in which a float holds every microsecond
_LEAST_EPOCH = 1e8  # smaller numbers can be dates, such as 20260301
_WORTH_ARRAYS = 100  # fewer stamps are quicker one by one
_ZERO = ord("0")


def cleaned(memo: Memo[Key, Value], column: Sequence[Key], faults: Faults, stand_in: Value) -> list[Value]:
    """The memo's answer for each row; a row that it refuses is put in `faults`."""
    values: list[Value] = []
    answers = map(memo.__getitem__, column)
    while True:
        try:
            values.extend(answers)  # keeps what came before an error, and carries on after it
            return values
        except Unreadable as problem:
            faults.setdefault(len(values), problem)
            values.append(stand_in)


def times(
    stamps: list[Any],
    sensors: Sequence[str | None],
    arrival: NDArray[np.float64],
    clock: Clock,
    spelling: Spelling,
    faults: Faults,
) -> NDArray[np.float64]:
    """Epoch seconds for texts and numbers: the usual shapes together, and the rest through the clock."""
    found = (
        np.full(len(stamps), np.nan)
        if spelling.time_format or len(stamps) < _WORTH_ARRAYS
        else _usual_times(stamps)
    )
    rest = np.flatnonzero(np.isnan(found))
    values = []
    for row, arrived in zip(rest.tolist(), arrival[rest].tolist(), strict=True):
        try:
            if stamps[row] in (None, ""):
                raise Unreadable("the time is missing", "time")
            values.append(clock.time(str(stamps[row]), sensors[row], arrived, spelling))
        except Unreadable as problem:
            faults[row] = problem
            values.append(0.0)
    found[rest] = values
    return found


def _usual_times(stamps: list[Any]) -> NDArray[np.float64]:
    try:
        return _iso_times(stamps)
    except TypeError:
        numbers = np.array([s if type(s) is float else np.nan for s in stamps])
        numbers[(numbers < _LEAST_EPOCH) | (numbers >= LATEST_TIME)] = np.nan
        if np.isnan(numbers).any():
            np.fmax(numbers, _iso_times([s if type(s) is str else "" for s in stamps]), out=numbers)
        return numbers


def _iso_times(stamps: list[str]) -> NDArray[np.float64]:
    """NaN for each stamp that is not ISO 8601 with seconds and an offset."""
    text = bytearray("\n".join(stamps) + "\n", "utf-8")
    characters = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    found = np.full(len(stamps), np.nan)
    if len(ends) != len(stamps):
        return found
    widths = np.diff(ends, prepend=-1)
    for width in np.flatnonzero(np.bincount(np.minimum(widths, _ISO_WIDTHS.stop))).tolist():
        if width not in _ISO_WIDTHS:
            continue
        rows = np.flatnonzero(widths == width)
        if len(rows) == len(stamps):
            found[:] = _equally_wide(characters.reshape(-1, width))
        else:
            found[rows] = _equally_wide(sliding_window_view(characters, width)[ends[rows] + 1 - width])
    return found


def _equally_wide(stamps: NDArray[np.uint8]) -> NDArray[np.float64] | float:
    """Takes the seconds out as digits. That leaves runs of equal minutes, each of which is read once."""
    shape = _ZONED_ISO.fullmatch(stamps[0].tobytes())
    if not shape:
        return np.nan
    places = [*_SECOND_COLUMNS, *range(_FRACTION_START, shape.end(1))]
    digits = stamps.T[places] - np.uint8(_ZERO)
    stamps[:, _SECOND_COLUMNS[0] : _SECOND_COLUMNS[1] + 1] = _ZERO
    stamps[:, _FRACTION_START : shape.end(1)] = _ZERO
    minutes = stamps.view(f"V{stamps.shape[1]}").ravel()
    starts = np.flatnonzero(np.concatenate([[True], minutes[1:] != minutes[:-1]]))
    run_starts = list(map(_MINUTE_STARTS[shape.end(1)].__getitem__, minutes[starts].tolist()))
    microseconds: NDArray[np.float64] = np.repeat(run_starts, np.diff(starts, append=len(stamps)))
    microseconds += np.einsum("d,ds->s", _MICROSECONDS_BY_DIGIT[: len(places)], digits)
    microseconds[(digits.max(axis=0) > 9) | (digits[0] > 5)] = np.nan
    return microseconds / 1e6


def _minute_starts(seconds_end: int) -> Memo[bytes, float]:
    def microseconds(stamp: bytes) -> float:
        shape = _ZONED_ISO.fullmatch(stamp)
        try:
            if shape and shape.end(1) == seconds_end and int(stamp[:4]) in _EXACT_YEARS:
                return datetime.fromisoformat(stamp.decode().rstrip()).timestamp() * 1e6
        except ValueError:
            pass
        return np.nan

    return Memo(microseconds)


_MINUTE_STARTS = Memo(_minute_starts)
