import numpy as np
import pytest

from stream_app.forecast.nawl import Nawl
from stream_app.forecast.runtime import tf


def path(optimizer, start, gradients, rate):
    weights = tf.constant(start, tf.float64)
    state, visited = optimizer.start(weights), []
    for gradient in gradients:
        weights, state = optimizer.step(weights, tf.constant(gradient, tf.float64), state, rate)
        visited.append(weights.numpy())
    return np.array(visited)


def test_two_steps_match_the_formulas_written_out():
    mu1, mu2, mu3 = (0.99 * (1 - 0.5 * 0.96**t) for t in (1, 2, 3))
    # Gradient 2: the moments are 0.02 and 0.004, and the corrected root mean square is 2.
    z1 = (mu2 * 0.02 / (1 - mu1 * mu2) + 2) / 2
    # Gradient -1: the moments are 0.0098 and 0.004996.
    z2 = (mu3 * 0.0098 / (1 - mu1 * mu2 * mu3) - (1 - mu2) / (1 - mu1 * mu2)) / (0.004996 / 0.001999) ** 0.5
    first = 1 - 0.1 * 1.9 * z1
    second = first - 0.1 * (1.9 * z2 - 0.9 * z1)

    assert path(Nawl(), 1.0, [2.0, -1.0], 0.1) == pytest.approx([first, second], abs=1e-8)


@pytest.mark.parametrize("momentum", [0.9, 0.99])
def test_without_look_ahead_it_is_keras_nadam(momentum):
    import keras

    gradients = np.random.default_rng(0).normal(size=(30, 5))
    variable = keras.Variable(np.ones(5), dtype="float64")
    nadam = keras.optimizers.Nadam(0.01, beta_1=momentum, beta_2=0.999, epsilon=1e-8)
    expected = []
    for gradient in gradients:
        nadam.apply([tf.constant(gradient)], [variable])
        expected.append(variable.numpy())

    found = path(Nawl(look_ahead=0, momentum=momentum), np.ones(5), gradients, 0.01)

    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_look_ahead_stays_a_share_of_one_step_ahead_of_nadam():
    gradients = np.random.default_rng(1).normal(size=20)
    nadam = path(Nawl(look_ahead=0), 0.0, gradients, 0.1)

    np.testing.assert_allclose(path(Nawl(), 0.0, gradients, 0.1), nadam + 0.9 * np.diff(nadam, prepend=0))
