"""Reads ready-made values from CSV."""

import csv
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.settings import Settings


class ZoneSeries(NamedTuple):
    """Window starts in epoch seconds, rising, and their values."""

    times: NDArray[np.int64]
    values: NDArray[np.float64]


class Series(NamedTuple):
    window_s: int
    zones: dict[str, ZoneSeries]


def read_series(path: Path, settings: Settings) -> Series:
    points: dict[str, dict[int, float]] = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        time = int(datetime.fromisoformat(row["time"]).timestamp())
        points.setdefault(row.get("zone") or "default", {})[time] = float(row["value"])
    zones = {
        z: ZoneSeries(np.array(sorted(p)), np.array([p[t] for t in sorted(p)])) for z, p in points.items()
    }
    return Series(int(min(np.diff(zone.times).min() for zone in zones.values())), zones)
