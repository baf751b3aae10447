"""Chooses which windows of a long series to draw."""

import math

import numpy as np

from stream_app.web.track import Rows

WINDOWS_AROUND_MARK = 24


def thin(rows: Rows, budget: int, marks_s: list[float]) -> tuple[Rows, int]:
    """Keep the lowest and highest value of each run of windows, and every window near a mark.

    Returns about `budget` rows, with at most as many again for the marks, and the length of the runs.
    """
    if len(rows) <= budget:
        return rows, 1
    run = math.ceil(2 * len(rows) / budget)
    runs = np.pad(rows["situation"], (0, -len(rows) % run), constant_values=np.nan).reshape(-1, run)
    firsts = np.arange(len(runs)) * run
    highest = firsts + np.where(np.isnan(runs), -np.inf, runs).argmax(axis=1)
    lowest = firsts + np.where(np.isnan(runs), np.inf, runs).argmin(axis=1)
    reach = min(WINDOWS_AROUND_MARK, budget // (2 * max(len(marks_s), 1)))
    near = np.searchsorted(rows["time"], marks_s)[:, None] + np.arange(-reach, reach)
    kept = np.concatenate([[0, len(rows) - 1], highest, lowest, near.ravel()])
    return rows[np.unique(kept.clip(0, len(rows) - 1))], run
