"""Advances zones' models by one window: remember the value, review, learn, forecast."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from stream_app.errors import UserError
from stream_app.forecast import features, review, zone
from stream_app.forecast.arrays import Flags, Floats, Records, clamp
from stream_app.forecast.breach import KNOTS, breach_probabilities
from stream_app.forecast.calendar import Calendar
from stream_app.forecast.lessons import due_lessons, keep_lessons
from stream_app.forecast.messages import Forecast, Observation
from stream_app.forecast.weights import read_weights
from stream_app.forecast.zone import ZoneModel
from stream_app.settings.model import ModelSettings
from stream_app.times import duration_text

WARM_UP_WINDOWS = 24
_ZONES_PER_BATCH = 128  # larger batches outgrow the processor's cache
_FLOOR_REACH = 0.02  # in scales
_WILDEST = 1e9  # in scales; the candidates lie well within this


class Forecaster:
    """The ILSTM for any number of zones, whose values stay within `bounds` if there are any."""

    def __init__(
        self,
        settings: ModelSettings,
        *,
        window_s: float,
        horizon: int,
        timezone: str = "UTC",
        bounds: tuple[float, float] | None = (0, 100),
    ) -> None:
        if window_s <= 0 or horizon < 1:
            raise UserError("`window_s` and `horizon` must be above zero.")
        self._weights = read_weights(settings.weights)
        self._fingerprint = self._weights.fingerprint()
        self._calendar = Calendar(window_s, timezone)
        self._horizon = horizon
        self._steps = np.arange(1, max(horizon, review.REVIEWED_STEPS) + 1, dtype=np.int32)[None]
        self._low, self._high = bounds or (-math.inf, math.inf)

        from stream_app.forecast.online import Refiner  # imports TensorFlow, which takes seconds

        self._refiner = Refiner(self._weights, settings.learning_rate, self._steps.size)

    def start(self) -> ZoneModel:
        return zone.new_model(self._weights)

    def step(self, models: Sequence[ZoneModel], observations: Sequence[Observation]) -> list[Forecast]:
        """Give each model its observation, and return each one's forecast of the windows after it."""
        if len(models) != len(observations):
            raise UserError(f"Give each model one observation, not {len(observations)} to {len(models)}.")
        by_time = defaultdict(list)
        for index, observation in enumerate(observations):
            by_time[observation.time].append(index)
        forecasts: dict[int, Forecast] = {}
        for indexes in by_time.values():
            for start in range(0, len(indexes), _ZONES_PER_BATCH):
                batch = indexes[start : start + _ZONES_PER_BATCH]
                made = self._step_batch([models[i] for i in batch], [observations[i] for i in batch])
                forecasts.update(zip(batch, made, strict=True))
        return [forecasts[index] for index in range(len(models))]

    def at_threshold(self, forecast: Forecast, threshold: float) -> Forecast:
        """The same forecast, with the probabilities of reaching another threshold."""
        knots = np.array(forecast.knots).reshape(1, self._horizon, -1)
        [at_step], [within] = self._chances(knots, np.array([threshold])).tolist()
        return replace(forecast, p_breach=at_step, p_breach_within=within)

    def dump(self, model: ZoneModel) -> bytes:
        return zone.encode(model, self._fingerprint, self._calendar.window_s)

    def load(self, encoded: bytes) -> ZoneModel:
        """A model stored under other starting weights keeps its history, and takes the present weights."""
        model, stored = zone.decode(encoded)
        if stored.window_s != self._calendar.window_s:
            raise UserError(
                f"The stored model is for windows of {duration_text(stored.window_s)}; "
                "set `window` back to that, or start afresh under another `name`."
            )
        if stored.weights != self._fingerprint:
            memory, lessons, reviews = zone.gather([model])
            self._reset_weights([model], reviews, np.array([True]))
            zone.scatter([model], memory, lessons, reviews)
        return model

    def _step_batch(self, models: list[ZoneModel], observations: list[Observation]) -> list[Forecast]:
        memory, lessons, reviews = zone.gather(models)
        values, thresholds, learns = np.array(
            [(o.value, o.threshold, o.learn) for o in observations], float
        ).T
        present = ~np.isnan(values)
        inputs = features.advance(memory, values, observations[0].time, self._calendar, self._steps)
        beaten = review.review_value(reviews, memory, present)
        due = due_lessons(lessons, memory, present * learns)
        keep_lessons(lessons, memory, inputs)
        scaled = self._refiner.step([model.learner for model in models], due, inputs)

        diverged = ~(np.abs(scaled).max(axis=(1, 2)) < _WILDEST)
        self._reset_weights(models, reviews, beaten | diverged)
        knots = self._publishable(scaled, diverged, memory, reviews, inputs)
        zone.scatter(models, memory, lessons, reviews)
        return self._describe(knots[:, : self._horizon], thresholds, memory, reviews)

    def _reset_weights(self, models: list[ZoneModel], reviews: Records, failed: Flags) -> None:
        for index in failed.nonzero()[0]:
            models[index].learner = zone.new_learner(self._weights)
            reviews["reset_notice"][index] = review.RESET_NOTICE_WINDOWS

    def _publishable(
        self, scaled: Floats, diverged: Flags, memory: Records, reviews: Records, inputs: features.Inputs
    ) -> Floats:
        """The knots on the series' own scale: ordered, calibrated and within its range."""
        level, scale = (memory[name].astype(float)[:, None, None] for name in ("level", "scale"))
        knots = level + scale * scaled
        knots.reshape(-1, len(KNOTS)).sort()
        network_next = np.where(diverged, memory["blend"], knots[:, 0, 1])
        replaced = diverged | review.is_falling_back(reviews)
        if replaced.any():
            blend = level[:, 0] + scale[:, 0] * inputs.steps[:, :, features.STEP_CANDIDATES - 1]
            knots[replaced] = review.simple_knots(reviews, memory, blend, self._steps)[replaced]
        review.calibrate(reviews, knots)
        # An empty zone's band sits exactly on its floor, which a network can only come close to.
        floor = inputs.floor[:, None, None]
        knots = clamp(np.where(knots < floor + _FLOOR_REACH * scale, floor, knots), self._low, self._high)
        review.note_forecast(reviews, memory, knots, network_next)
        return knots

    def _chances(self, knots: Floats, thresholds: Floats) -> Floats:
        """(at a step or within it, zone, step)"""
        chances: Floats = np.array(breach_probabilities(knots, thresholds))
        return chances.round(4) * (thresholds <= self._high)[:, None]

    def _describe(
        self, knots: Floats, thresholds: Floats, memory: Records, reviews: Records
    ) -> list[Forecast]:
        notes = zip(
            knots.reshape(len(knots), -1).tolist(),
            *self._chances(knots, thresholds).tolist(),
            memory["observed"].tolist(),
            review.relative_errors(reviews, memory),
            review.states(reviews),
            strict=True,
        )
        width = knots.shape[2]
        return [
            Forecast(
                own[0::width],
                own[1::width],
                own[2::width],
                at,
                within,
                seen < WARM_UP_WINDOWS,
                error,
                state,
                own,
            )
            for own, at, within, seen, error, state in notes
        ]
