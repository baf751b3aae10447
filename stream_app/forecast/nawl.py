"""NAWL, the paper's optimizer: Nadam with look-ahead."""

from dataclasses import dataclass
from typing import NamedTuple

from stream_app.forecast.runtime import Tensor, tf


class NawlState(NamedTuple):
    """All zeros but `momentum_product`, which is 1, before the first step."""

    mean: Tensor
    mean_square: Tensor
    direction: Tensor
    """The previous Nadam step, z."""
    steps: Tensor
    momentum_product: Tensor


@dataclass(frozen=True)
class Nawl:
    """`weights -= rate * ((1 + look_ahead) * z - look_ahead * previous z)`, where z is Nadam's step.

    The defaults are the paper's. Both moments take the plain gradient, as in Nadam, so that with no
    look-ahead this is Nadam under Keras's momentum schedule.
    """

    look_ahead: float = 0.9
    momentum: float = 0.99
    square_decay: float = 0.999
    epsilon: float = 1e-8

    @staticmethod
    def start(weights: Tensor) -> NawlState:
        zeros = tf.zeros_like(weights)
        return NawlState(zeros, zeros, zeros, tf.zeros((), weights.dtype), tf.ones((), weights.dtype))

    def step(
        self, weights: Tensor, gradient: Tensor, state: NawlState, rate: Tensor
    ) -> tuple[Tensor, NawlState]:
        steps = state.steps + 1
        momentum, next_momentum = (self.momentum * (1 - 0.5 * 0.96**at) for at in (steps, steps + 1))
        product = state.momentum_product * momentum
        mean = self.momentum * state.mean + (1 - self.momentum) * gradient
        mean_square = self.square_decay * state.mean_square + (1 - self.square_decay) * tf.square(gradient)
        nesterov = (
            next_momentum / (1 - product * next_momentum) * mean + (1 - momentum) / (1 - product) * gradient
        )
        direction = nesterov / (tf.sqrt(mean_square / (1 - self.square_decay**steps)) + self.epsilon)
        change = (1 + self.look_ahead) * direction - self.look_ahead * state.direction
        return weights - rate * change, NawlState(mean, mean_square, direction, steps, product)
