"""The LSTM as the paper gives it: windows divided by their L2 norm, squared error, random starting weights.

Many runs train side by side along the first axis of every tensor.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stream_app.forecast import network
from stream_app.forecast.arrays import Floats
from stream_app.forecast.nawl import Nawl, NawlState
from stream_app.forecast.runtime import Tensor, tf

WINDOW = 6
UNITS = 16
OPTIMIZERS = ("NAWL", "Nadam", "Adam", "RMSProp")
_PARTS = [(1 + UNITS) * 4 * UNITS, 4 * UNITS, UNITS, 1]
_OFFLINE_RATE, _OFFLINE_ITERATIONS = 0.01, 200
_ONLINE_RATE, _ONLINE_STEPS = 0.001, 3


def normalised(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Equation 5: the windows, the value after each, and the norms by which both were divided."""
    windows = sliding_window_view(values[:-1], WINDOW)
    norms = np.linalg.norm(windows, axis=1)
    norms[norms == 0] = 1  # the paper has no empty windows
    return (windows / norms[:, None]).astype(np.float32), (values[WINDOW:] / norms).astype(np.float32), norms


def starting_weights(seed: int) -> Floats:
    return np.random.default_rng(seed).uniform(-0.25, 0.25, sum(_PARTS)).astype(np.float32)


def predict(weights: Tensor, windows: Tensor) -> Tensor:
    kernel, bias, readout, offset = tf.split(weights, _PARTS, axis=1)
    kernel = tf.reshape(kernel, (-1, 1 + UNITS, 4 * UNITS))
    output = network.lstm(tf.transpose(windows, (2, 0, 1))[..., None], kernel, bias[:, None])
    return tf.reduce_sum(output * readout[:, None], axis=2) + offset


def _errors_and_gradient(weights: Tensor, windows: Tensor, targets: Tensor, shares: Tensor) -> Tensor:
    with tf.GradientTape() as tape:
        tape.watch(weights)
        errors = tf.reduce_sum(shares * tf.square(predict(weights, windows) - targets), axis=1)
    return errors, tape.gradient(errors, weights)


errors_and_gradient = tf.function(_errors_and_gradient, jit_compile=True, autograph=False)


def learning_curves(
    optimizer: str, start: Floats, rates: Floats, windows: Floats, targets: Floats, iterations: int
) -> Floats:
    """(run, iteration): the mean squared error. The three rivals are Keras's, with its defaults."""
    # Each optimizer's step is proportional to its rate, so one path at rate 1 serves runs at any rates.
    path = tf.keras.Variable(np.zeros_like(start))
    descend = _descent(optimizer, path)
    shares, curves = np.full_like(targets, 1 / targets.shape[1]), []
    for _ in range(iterations):
        errors, gradient = errors_and_gradient(
            start + rates[:, None] * path.numpy(), windows, targets, shares
        )
        descend(gradient)
        curves.append(errors.numpy())
    return np.array(curves).T


def _descent(name: str, path: Tensor) -> Callable[[Tensor], object]:
    if name != "NAWL":
        rival = getattr(tf.keras.optimizers, name.replace("Prop", "prop"))(learning_rate=1.0)
        return lambda gradient: rival.apply([gradient], [path])
    state = Nawl.start(path.value)

    def descend(gradient: Tensor) -> None:
        nonlocal state
        moved, state = Nawl().step(path.value, gradient, state, 1.0)
        path.assign(moved)

    return descend


@tf.function(jit_compile=True, autograph=False)  # type: ignore[untyped-decorator]
def _train(weights: Tensor, state: NawlState, samples: Tensor, rate: Tensor, steps: Tensor) -> Tensor:
    def step(done: Tensor, weights: Tensor, state: NawlState) -> Tensor:
        return done + 1, *Nawl().step(weights, _errors_and_gradient(weights, *samples)[1], state, rate)

    return tf.while_loop(lambda done, *_: done < steps, step, (0, weights, state))[1:]


def frozen_and_online(values: Floats, training: int, remembered: int) -> tuple[Floats, Floats]:
    """One-step forecasts of `values[training:]`: by the trained LSTM, and by the ILSTM that goes on from it.

    Each new value joins the cost (equation 13), which holds the newest `remembered` samples at most.
    """
    windows, targets, norms = normalised(values)
    forecast = tf.function(predict, jit_compile=True, autograph=False)

    def known_before(end: int) -> tuple[Floats, Floats, Floats]:
        rows = np.arange(end - remembered, end)
        shares = ((rows >= 0) / min(end, remembered)).astype(np.float32)
        return windows[None, rows.clip(0)], targets[None, rows.clip(0)], shares[None]

    first, weights = training - WINDOW, tf.constant(starting_weights(0)[None])
    weights, state = _train(
        weights,
        Nawl.start(weights),
        known_before(first),
        np.array([_OFFLINE_RATE], np.float32),
        np.int32(_OFFLINE_ITERATIONS),
    )
    frozen, online = predict(weights, windows[None, first:]).numpy()[0], []
    for row in range(first, len(windows)):
        online.append(forecast(weights, windows[None, row : row + 1]).numpy().item())
        weights, state = _train(
            weights,
            state,
            known_before(row + 1),
            np.array([_ONLINE_RATE], np.float32),
            np.int32(_ONLINE_STEPS),
        )
    return frozen * norms[first:], np.array(online) * norms[first:]
