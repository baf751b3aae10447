"""What makes a backtest's figures doubtful."""

from collections.abc import Sequence

import numpy as np

from stream_app.fold.windows import EMPTY_RUN_LIMIT
from stream_app.read.series import Series
from stream_app.settings import Settings
from stream_app.summary import Accounting
from stream_app.times import iso

NOTABLE_SHARE = 0.01


def many_rejected(accounting: Accounting) -> bool:
    # Ignored lines do not dilute the share: most of an EVE file is flows and statistics.
    return accounting.rejected > NOTABLE_SHARE * (accounting.counted + accounting.rejected)


def about_lines(accounting: Accounting) -> list[str]:
    lines, rejected = accounting.lines, accounting.rejected
    if accounting.counted:
        text = f"{rejected:,} of {lines:,} lines ({rejected / lines:.1%}) were rejected, and not counted."
        return [text] if many_rejected(accounting) else []
    if rejected:
        return [f"No event could be read: {rejected:,} of {lines:,} lines were rejected."]
    if lines:
        return [
            f"No event could be read: all {lines:,} lines were ignored, as no traffic decision or detection, "
            "or by an ignore rule. `sitcast parse` shows how each line is read."
        ]
    return ["No event could be read: the input is empty, or has nothing in the range asked for."]


def about_silences(silences: Sequence[tuple[float, float]]) -> list[str]:
    if not silences:
        return []
    start, end = max(silences, key=lambda span: span[1] - span[0])
    others = f", the longest of {len(silences):,} such silences" if len(silences) > 1 else ""
    return [
        f"There is no data from {iso(start)} to {iso(end)}{others}. Only the first {EMPTY_RUN_LIMIT:,} "
        "windows of a silence are replayed. If it is unexpected, look for a wrong date."
    ]


def about_scale(series: Series, settings: Settings) -> list[str]:
    """The default threshold is a situation value, and a series can have any scale."""
    zones = [
        name for name, own in series.zones.items() if np.median(own.values) >= settings.threshold_of(name)
    ]
    if not zones:
        return []
    others = f" and {len(zones) - 1:,} more" if len(zones) > 1 else ""
    return [
        f"Most values of zone {zones[0]}{others} reach the threshold, {settings.threshold_of(zones[0]):g}, "
        "so the alerts mean little. Set alerts.threshold on the scale of the series."
    ]


def labels_left_out(count: int, unknown_zones: Sequence[str]) -> str:
    zones = f" (no zone is named {', '.join(unknown_zones[:5])})" if unknown_zones else ""
    return f"Labelled episodes outside the replayed times and zones, which are not scored: {count}{zones}."
