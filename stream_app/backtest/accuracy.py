"""Scores forecasts against what followed, beside three simple forecasters, in bounded memory."""

from array import array
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
from numpy.typing import NDArray

from stream_app.records import ForecastRecord
from stream_app.summary import Method, StepScore
from stream_app.times import DAY_S

METHODS: tuple[Method, ...] = get_args(Method)
EWMA_WEIGHT = 0.3
_BLOCK_ROWS = 64
_SLOT, _VALUE, _EWMA, _BANDS = range(4)


def season_windows(window_s: int) -> int:
    """A day, or a week where a day holds fewer than two windows."""
    return max(1, round((DAY_S if 2 * window_s <= DAY_S else 7 * DAY_S) / window_s))


@dataclass
class Errors:
    """Sums for each step ahead."""

    scored: NDArray[np.float64]
    covered: NDArray[np.float64]
    absolute: NDArray[np.float64]
    """One row for each of `METHODS`."""

    @classmethod
    def none(cls, horizon: int) -> Self:
        return cls(np.zeros(horizon), np.zeros(horizon), np.zeros((len(METHODS), horizon)))

    def add(self, other: "Errors") -> None:
        self.scored += other.scored
        self.covered += other.covered
        self.absolute += other.absolute

    def by_step(self) -> list[StepScore]:
        return [
            StepScore(
                step=index + 1,
                scored=int(scored),
                error=dict(zip(METHODS, (self.absolute[:, index] / scored).tolist(), strict=True)),
                coverage=float(self.covered[index] / scored),
            )
            for index, scored in enumerate(self.scored)
            if scored
        ]

    def relative_error(self) -> float | None:
        """At one step, over the last-value forecast's."""
        ours, last_value = self.absolute[:2, 0].tolist()
        return ours / last_value if last_value else None

    def coverage(self) -> float | None:
        return float(self.covered.sum() / self.scored.sum()) if self.scored.any() else None


class ZoneAccuracy:
    """Collects one zone's records, and scores them a block at a time. Missing windows are left out."""

    def __init__(self, window_s: int, horizon: int) -> None:
        self._window_s, self._horizon, self._season = window_s, horizon, season_windows(window_s)
        self._width = _BANDS + 3 * horizon
        self._unscored = array("d")
        # The slots and values of scored rows, as far back as the seasonal forecast looks.
        self._past = np.empty((0, 2))
        self._slot, self._time, self._ewma = -1, 0.0, 0.0
        self._errors = Errors.none(horizon)

    def add(self, time: float, record: ForecastRecord) -> None:
        if record.missing:
            return
        if self._slot < 0:
            self._slot, self._ewma = 0, record.situation
        else:
            self._slot += max(1, round((time - self._time) / self._window_s))
            self._ewma += EWMA_WEIGHT * (record.situation - self._ewma)
        self._time = time
        row = [self._slot, record.situation, self._ewma]
        for step in record.forecast:
            row += (step.p10, step.p50, step.p90)
        self._unscored.fromlist(row)
        if len(self._unscored) >= (_BLOCK_ROWS + self._horizon) * self._width:
            self._score(_BLOCK_ROWS)

    def finish(self) -> Errors:
        if self._unscored:
            self._score(len(self._unscored) // self._width)
        return self._errors

    def _score(self, count: int) -> None:
        rows = np.array(self._unscored).reshape(-1, self._width)
        known = np.concatenate([self._past, rows[:, :_EWMA]])
        origins = rows[:count]
        steps = np.arange(1, self._horizon + 1)
        targets = origins[:, [_SLOT]] + steps
        truth = _values_at(known, targets)
        seen = ~np.isnan(truth)
        last = origins[:, [_VALUE]]
        # Whole seasons back, so that a horizon longer than the season does not see the future.
        seasonal = _values_at(known, targets - np.ceil(steps / self._season) * self._season)
        p10, p50, p90 = origins[:, _BANDS:].reshape(count, -1, 3).transpose(2, 0, 1)
        guesses = (p50, last, np.where(np.isnan(seasonal), last, seasonal), origins[:, [_EWMA]])
        absolute = np.array([np.abs(truth - guess).sum(axis=0, where=seen) for guess in guesses])
        self._errors.add(Errors(seen.sum(axis=0), ((p10 <= truth) & (truth <= p90)).sum(axis=0), absolute))
        self._past = known[: len(self._past) + count][-self._season :].copy()
        del self._unscored[: count * self._width]


def _values_at(known: NDArray[np.float64], slots: NDArray[np.float64]) -> NDArray[np.float64]:
    """NaN where a slot has no value."""
    found = known[np.minimum(np.searchsorted(known[:, _SLOT], slots), len(known) - 1)]
    return np.where(found[..., _SLOT] == slots, found[..., _VALUE], np.nan)
