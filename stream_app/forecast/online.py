"""The paper's online stage: one NAWL step on each zone's own weights, then its forecast."""

from functools import cache

import numpy as np

from stream_app.forecast import features, network
from stream_app.forecast.arrays import Floats
from stream_app.forecast.breach import BAND, KNOTS
from stream_app.forecast.lessons import LEARNED_STEPS, LESSON
from stream_app.forecast.nawl import Nawl, NawlState
from stream_app.forecast.runtime import Tensor, dynamic_update_slice, tf
from stream_app.forecast.weights import OWN, SHARED, Weights, size_of
from stream_app.forecast.zone import LEARNER_PARTS, LEARNER_SIZE

ZONES_PER_CALL = 8
OPTIMIZER = Nawl(momentum=0.9)
_GRADIENT_LIMIT = 8.0
_GENTLE_STEPS = 50
_PACE = np.concatenate(
    [np.full(shape, 10 if name == "gates_bias" else 1, np.float32).ravel() for name, shape in OWN.items()]
)
"""Of each weight. Which candidates suit a zone is the most useful thing to learn, and the safest."""
_PULL = 0.2
"""Towards the starting weights, as a multiple of the learning rate, so that old lessons fade."""


class Refiner:
    """Runs the compiled step, which has one shape however many zones there are."""

    def __init__(self, weights: Weights, learning_rate: float, steps: int) -> None:
        shared = network.unpack(weights.shared, SHARED)
        self._constants = [tf.constant(weights.own), tf.constant(learning_rate, tf.float32), *shared.values()]
        self._counts = [tf.constant(count) for count in range(ZONES_PER_CALL + 1)]
        self._rows = np.zeros((ZONES_PER_CALL, sum(_row_parts(steps))), np.float32)
        self._knots_end = LEARNER_SIZE + steps * 2 * len(KNOTS)
        # Calling the flat function spares the checks of arguments, which take longer than the network.
        self._call = _compiled(steps).inference_fn.call_flat

    def step(self, learners: list[Floats], lessons: Floats, inputs: features.Inputs) -> Floats:
        """Refine each zone's learner in place, and return its knots for every step."""
        zones = len(learners)
        given = np.concatenate(
            [lessons.reshape(zones, -1), inputs.context, inputs.steps.reshape(zones, -1)], axis=1
        )
        taught = lessons[:, :, -1].max(axis=1) > 0
        knots = np.empty((zones, self._knots_end - LEARNER_SIZE), np.float32)
        for start in range(0, zones, ZONES_PER_CALL):
            batch = range(start, min(start + ZONES_PER_CALL, zones))
            for zone, row in zip(batch, self._rows, strict=False):
                row[:LEARNER_SIZE], row[LEARNER_SIZE:] = learners[zone], given[zone]
            [results] = self._call(tf.constant(self._rows), self._counts[len(batch)], *self._constants)
            for zone, row in zip(batch, np.asarray(memoryview(results)), strict=False):
                knots[zone] = row[LEARNER_SIZE : self._knots_end]
                if taught[zone]:
                    learners[zone][:] = row[:LEARNER_SIZE]
        return knots.reshape(zones, -1, 2 * len(KNOTS))


def _row_parts(steps: int) -> list[int]:
    return [LEARNER_SIZE, len(LEARNED_STEPS) * LESSON, features.CONTEXT, steps * features.STEP]


@cache
def _compiled(steps: int) -> Tensor:
    def step_zones(rows: Tensor, count: Tensor, starting: Tensor, rate: Tensor, *layers: Tensor) -> Tensor:
        """Each zone's row of results begins with its new learner and its knots."""
        shared = dict(zip(SHARED, layers, strict=True))

        def step_row(zone: Tensor, results: Tensor) -> Tensor:
            column = 0
            for part in _step_zone(
                tf.split(tf.gather(rows, zone), _row_parts(steps)), starting, shared, rate
            ):
                results = dynamic_update_slice(results, part[None], tf.stack([zone, column]))
                column += part.shape[0]
            return zone + 1, results

        # A loop, so that every zone runs the same instructions and its neighbours cannot change even its rounding.
        return tf.while_loop(lambda zone, _: zone < count, step_row, (0, rows))[1]

    return tf.function(step_zones, jit_compile=True, autograph=False).get_concrete_function(
        tf.TensorSpec((ZONES_PER_CALL, sum(_row_parts(steps)))),
        tf.TensorSpec((), tf.int32),
        *map(tf.TensorSpec, [(size_of(OWN),), (), *SHARED.values()]),
    )


def _step_zone(parts: list[Tensor], starting: Tensor, shared: network.Layers, rate: Tensor) -> list[Tensor]:
    """The parts of the refined learner, then the knots. One pass of the LSTM serves lessons and forecast."""
    learner, lessons, context, steps = parts
    weights, *state = tf.split(learner, LEARNER_PARTS)
    lessons = tf.reshape(lessons, (-1, LESSON))
    past_context, past_steps, truth, importance = tf.split(
        lessons, [features.CONTEXT, features.STEP, 1, 1], axis=1
    )
    with tf.GradientTape() as tape:
        tape.watch(weights)
        own = network.unpack(weights, OWN)
        summaries = network.summarise(own, shared, tf.concat([past_context, context[None]], axis=0))
        band = network.forecast_steps(own, shared, summaries[:-1], past_steps[:, None])[..., : len(BAND)]
        loss = tf.reduce_sum(importance[..., None] * network.pinball(band, truth, BAND))
    knots = network.forecast_steps(own, shared, summaries[-1:], tf.reshape(steps, (1, -1, features.STEP)))
    gradient = tf.clip_by_norm(tape.gradient(loss, weights), _GRADIENT_LIMIT)
    before = NawlState(*state)
    # The first steps are as long as any, yet rest on almost no evidence.
    rate *= tf.minimum((before.steps + 1) / _GENTLE_STEPS, 1) * _PACE
    weights, after = OPTIMIZER.step(weights + _PULL * rate * (starting - weights), gradient, before, rate)
    return [weights, *after, tf.reshape(knots, [-1])]
