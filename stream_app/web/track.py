"""One zone's values over time, each beside what the model had expected of it."""

import math
import struct
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_app.records import ForecastRecord
from stream_app.times import epoch_s

COLUMNS = ("time", "situation", "p10", "p50", "p90", "events")
ROW = struct.Struct(f"{len(COLUMNS)}d")
NO_BAND = (math.nan, math.nan, math.nan)

Rows = NDArray[np.void]

decode_forecast = msgspec.json.Decoder(ForecastRecord).decode


class Track:
    """The latest `limit` windows, packed, since there is a track for each of many thousand zones."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._packed = bytearray()
        self._expected = NO_BAND
        self.start_s = self.end_s = -math.inf
        """The bounds of the latest window."""

    def __len__(self) -> int:
        return len(self._packed) // ROW.size

    def add(self, record: ForecastRecord) -> bool:
        """Append the record's window, unless the track has reached it already."""
        start_s, end_s = epoch_s(record.window_start), epoch_s(record.window_end)
        if start_s <= self.start_s:
            return False
        band = self._expected if start_s == self.end_s else NO_BAND
        value = math.nan if record.missing else record.situation
        self._packed += ROW.pack(start_s, value, *band, float(record.events))
        if self._limit is not None and len(self) > self._limit:
            del self._packed[: ROW.size]
        self._expected = next(((step.p10, step.p50, step.p90) for step in record.forecast), NO_BAND)
        self.start_s, self.end_s = start_s, end_s
        return True

    def rows(self) -> Rows:
        """A copy, with the fields in `COLUMNS`; what is unknown is NaN."""
        return np.frombuffer(bytes(self._packed), dtype=[(name, float) for name in COLUMNS])


def as_columns(rows: Rows) -> dict[str, Any]:
    """The rows as the charts take them. NaN is encoded as null."""
    whole = ("time", "events")
    return {name: (rows[name].astype(int) if name in whole else rows[name]).tolist() for name in COLUMNS}
