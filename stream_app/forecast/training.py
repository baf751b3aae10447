"""The paper's offline stage: NAWL on all the weights, over samples of many series."""

import numpy as np

from stream_app.forecast import network
from stream_app.forecast.breach import KNOTS
from stream_app.forecast.nawl import Nawl, NawlState
from stream_app.forecast.runtime import Tensor, tf
from stream_app.forecast.samples import Samples
from stream_app.forecast.weights import OWN, SHARED, Weights, size_of

BATCH = 256
_OPTIMIZER = Nawl(momentum=0.9, square_decay=0.99)
_GRADIENT_LIMIT = 1.0
_WEIGHT_DECAY = 0.03
# The median counts most, the next window's above all; the knots beyond the band serve only breach probabilities.
_BAND_EMPHASIS = [[1.0, 2.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.0, 1.0], [1.0, 1.0, 1.0]]
_TAIL_EMPHASIS = 0.08


class Trainer:
    """Takes NAWL steps from some weights, and keeps a running average of where they lead."""

    def __init__(self, weights: Weights, averaging_rate: float) -> None:
        self._flat = self._average = tf.constant(np.concatenate(weights))
        self._state = _OPTIMIZER.start(self._flat)
        self._averaging_rate = tf.constant(averaging_rate)

    @property
    def weights(self) -> Weights:
        return Weights(*np.split(self._average.numpy(), [size_of(OWN)]))

    def step(self, batch: Samples, rate: float) -> float:
        """Learn from BATCH samples, and return their loss."""
        self._flat, self._average, self._state, loss = _step(
            self._flat, self._average, self._state, batch, np.array(rate, np.float32), self._averaging_rate
        )
        return float(loss)

    def error(self, samples: Samples) -> float:
        """The averaged weights' loss on `samples`."""
        count = len(samples.context)
        batches = np.resize(np.arange(count), (-(-count // BATCH), BATCH))
        return float(np.mean([_compiled_loss(self._average, samples.take(rows)) for rows in batches]))


def _loss(flat: Tensor, batch: Samples) -> Tensor:
    context, steps = (tf.cast(part, tf.float32) for part in (batch.context, batch.steps))
    knots = network.predict(
        flat[: size_of(OWN)], network.unpack(flat[size_of(OWN) :], SHARED), context, steps
    )
    value = network.pinball(knots[..., :4], batch.targets[..., 0], KNOTS)
    peak = network.pinball(knots[..., 4:], batch.targets[..., 1], KNOTS)
    tails = value[..., 3] + tf.reduce_sum(peak, axis=-1)
    band = tf.reduce_sum(value[..., :3] * _BAND_EMPHASIS, axis=-1)
    return tf.reduce_mean(batch.importance * (band + _TAIL_EMPHASIS * tails))


def _descend(
    flat: Tensor, average: Tensor, state: NawlState, batch: Samples, rate: Tensor, averaging_rate: Tensor
) -> tuple[Tensor, Tensor, NawlState, Tensor]:
    with tf.GradientTape() as tape:
        tape.watch(flat)
        loss = _loss(flat, batch)
    gradient = tf.clip_by_norm(tape.gradient(loss, flat), _GRADIENT_LIMIT)
    flat, state = _OPTIMIZER.step(flat * (1 - rate * _WEIGHT_DECAY), gradient, state, rate)
    return flat, average + averaging_rate * (flat - average), state, loss


_step = tf.function(_descend, jit_compile=True, autograph=False)
_compiled_loss = tf.function(_loss, jit_compile=True, autograph=False)
