"""The recent windows of every zone."""

import math
from collections import OrderedDict
from typing import Any

import msgspec
import numpy as np

from stream_app.records import ForecastRecord, Level
from stream_app.web.track import Rows, Track, as_columns

LIKELY = 0.5
TREND_WINDOWS = 36


class Latest(msgspec.Struct, kw_only=True, gc=False):
    """As much of a zone's latest record as the overview needs."""

    zone: str
    window_end: str
    situation: float
    level: Level
    threshold: float
    missing: bool
    maintenance: bool
    p_breach: float
    """The highest of any step."""
    forecast_peak: float | None
    """The highest median of any step."""

    @property
    def is_at_threshold(self) -> bool:
        return not self.missing and self.situation >= self.threshold

    def is_heading_for_threshold(self, warned: bool) -> bool:
        """`warned` is for an open `forecast` incident, which can rest on a trend that the model doubts."""
        return not self.is_at_threshold and (warned or self.p_breach >= LIKELY)


class Zone:
    """A zone's history and latest record."""

    def __init__(self, track: Track, record: ForecastRecord, heard_at: float) -> None:
        self.track = track
        self.heard_at = heard_at
        # Encoded, it takes far less memory.
        self._record = msgspec.json.encode(record)
        self.latest = Latest(
            zone=record.zone,
            window_end=record.window_end,
            situation=record.situation,
            level=record.level,
            threshold=record.threshold,
            missing=record.missing,
            maintenance=record.maintenance,
            p_breach=max((step.p_breach for step in record.forecast), default=0.0),
            forecast_peak=max((step.p50 for step in record.forecast), default=None),
        )

    def trend(self) -> list[float]:
        """The last few values."""
        return list(self.track.rows()["situation"][-TREND_WINDOWS:].tolist())

    def detail(self) -> dict[str, Any]:
        rows = self.track.rows()
        return {"latest": msgspec.Raw(self._record), "history": as_columns(rows), "accuracy": _accuracy(rows)}


class Zones:
    """At most `limit` zones; the one heard from longest ago gives way."""

    def __init__(self, limit: int, history: int) -> None:
        self._limit = limit
        self._history = history
        self.by_name: OrderedDict[str, Zone] = OrderedDict()

    def add(self, record: ForecastRecord, now: float) -> bool:
        """Take in a record, unless it is a repeat."""
        known = self.by_name.get(record.zone)
        track = known.track if known else Track(self._history)
        if not track.add(record):
            return False
        self.by_name[record.zone] = Zone(track, record, now)
        self.by_name.move_to_end(record.zone)
        if len(self.by_name) > self._limit:
            self.by_name.popitem(last=False)
        return True

    def forget_unheard(self, since: float) -> None:
        """Drop the zones that have had no record since then, such as those that workers have retired."""
        while self.by_name and next(iter(self.by_name.values())).heard_at < since:
            self.by_name.popitem(last=False)


def _accuracy(rows: Rows) -> dict[str, float]:
    """How the forecasts for one window ahead turned out."""
    scored = rows[~np.isnan(rows["situation"] + rows["p50"])]
    values = scored["situation"]
    inside = (scored["p10"] <= values) & (values <= scored["p90"])
    return {
        "scored": len(scored),
        "error": float(np.abs(values - scored["p50"]).mean()) if len(scored) else math.nan,
        "coverage": float(inside.mean()) if len(scored) else math.nan,
    }
