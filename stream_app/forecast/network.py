"""The ILSTM: an LSTM over the recent windows, and a head that weighs the candidate forecasts.

The first axis of a tensor is the origin: a window from which a forecast is made.
"""

import math

import numpy as np

from stream_app.forecast import candidates, features
from stream_app.forecast.breach import BAND
from stream_app.forecast.memory import CONTEXT_WINDOWS, TREND_CANDIDATES
from stream_app.forecast.runtime import Tensor, tf
from stream_app.forecast.weights import CANDIDATES, OWN, PATCH, WIDTH, Shapes

# Seasonal details add to whatever level is chosen, so they also get weights of their own.
_DETAILS = (
    TREND_CANDIDATES + np.flatnonzero(candidates.IS_DETAIL[: candidates.CENTRAL])[[1, 2, 4, 7, 8, 9, 10]]
)


# Adds up each quantile's candidates; a product with this compiles to faster code than a reduction.
_SUMS = np.eye(len(BAND), dtype=np.float32).repeat(CANDIDATES, axis=0)

Layers = dict[str, Tensor]


def unpack(flat: Tensor, shapes: Shapes) -> Layers:
    parts = tf.split(flat, [math.prod(shape) for shape in shapes.values()], axis=-1)
    return {name: tf.reshape(part, shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}


def lstm(sequence: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """The last output, for a sequence of (position, origin, feature), oldest first. The paper's equation 1."""
    length, *_, inputs = sequence.shape

    def read(output: Tensor, cell: Tensor, unread: Tensor) -> Tensor:
        gates = tf.concat([unread[0], output], axis=-1) @ kernel + bias
        admit, forget, proposal, emit = tf.split(gates, 4, axis=-1)
        cell = _sigmoid(forget + 1) * cell + _sigmoid(admit) * tf.tanh(proposal)
        return _sigmoid(emit) * tf.tanh(cell), cell, tf.concat([unread[1:], unread[:1]], axis=0)

    zeros = tf.zeros((*sequence.shape[1:-1], kernel.shape[-2] - inputs))
    # A loop compiles several times faster than its unrolled steps.
    return tf.while_loop(
        lambda *_: True, read, (zeros, zeros, tf.stop_gradient(sequence)), maximum_iterations=length
    )[0]


def predict(own_flat: Tensor, shared: Layers, context: Tensor, steps: Tensor) -> Tensor:
    """(origin, step, 2 * KNOTS) in scales from the level, for `features.Inputs` of each origin."""
    own = unpack(own_flat, OWN)
    return forecast_steps(own, shared, summarise(own, shared, context), steps)


def summarise(own: Layers, shared: Layers, context: Tensor) -> Tensor:
    """What all steps from an origin have in common: an offset and a gain for the head, and the level candidates."""
    sized_end = features.SEQUENCE + features.CONTEXT_CANDIDATES
    sized = _squash(context[:, :sized_end])
    by_source = tf.reshape(sized[:, : features.SEQUENCE], (-1, 2, CONTEXT_WINDOWS // PATCH, PATCH))
    patches = tf.reshape(
        tf.transpose(by_source[:, :, ::-1], (2, 0, 1, 3)), (CONTEXT_WINDOWS // PATCH, -1, 2 * PATCH)
    )
    recalled = lstm(patches, own["lstm"], own["lstm_bias"])
    known = tf.concat([recalled, patches[-1], sized[:, features.SEQUENCE :], context[:, sized_end:]], axis=-1)
    summary = tf.nn.relu(known @ shared["context"] + own["context_bias"]) @ shared["summary"]
    return tf.concat([summary, context[:, features.SEQUENCE : sized_end]], axis=-1)


def forecast_steps(own: Layers, shared: Layers, summary: Tensor, steps: Tensor) -> Tensor:
    """One head for all steps: each quantile is a weighted mean of the candidates, plus a correction."""
    offset, gain, levels = tf.split(summary[:, None], [WIDTH, WIDTH, features.CONTEXT_CANDIDATES], axis=-1)
    ahead, circumstances = tf.split(steps, [features.STEP_CANDIDATES, -1], axis=-1)
    # The context scales as well as shifts, since it says which of a step's candidates to believe.
    described = _dense(tf.concat([_squash(ahead), circumstances], axis=-1), shared["step"])
    joined = tf.nn.relu(described * (1 + 0.5 * gain) + offset + own["step_bias"])
    hidden = tf.nn.relu(_dense(joined, shared["hidden"]) + own["hidden_bias"])

    offered = tf.concat([tf.tile(levels, (1, steps.shape[1], 1)), ahead], axis=-1)
    gates = _dense(hidden, shared["gates"]) + own["gates_bias"]
    shares = tf.exp(12 * tf.tanh(gates / 12))  # a softmax for each quantile, which cannot overflow
    chosen = _dense(shares * tf.tile(offered, (1, 1, len(BAND))), _SUMS) / _dense(shares, _SUMS)

    adjust = _dense(hidden, shared["adjust"]) + shared["adjust_bias"]
    shift, log_size, detail_weights = tf.split(adjust, [3, 3, len(_DETAILS)], -1)
    detail = tf.reduce_sum(detail_weights * tf.gather(steps, _DETAILS, axis=-1), axis=-1, keepdims=True)
    band = chosen + 0.3 * detail + (shift + tf.constant([-1.0, 0.0, 1.0])) * _size(log_size - 1)
    tails = _dense(hidden, shared["tails"]) + shared["tails_bias"]
    return tf.concat([band, _tails(tf.stop_gradient(band), tails)], axis=-1)


def pinball(predicted: Tensor, truth: Tensor, quantiles: tuple[float, ...]) -> Tensor:
    """The quantile loss, whose bounded gradient limits what one burst can teach."""
    miss = truth[..., None] - predicted
    return miss * tf.constant(quantiles) + tf.nn.relu(-miss)


def _tails(band: Tensor, outputs: Tensor) -> Tensor:
    """The value's top knot, then the knots of the peak."""
    unit = tf.abs(band[..., 2:] - band[..., :1]) * 0.3 + 0.1
    sizes = unit * _size(outputs)
    peak = band[..., 1:2] + unit * outputs[..., 1:2] * (1 + tf.abs(outputs[..., 1:2]))
    high_peak = peak + sizes[..., 3:4]
    knots = [
        band[..., 2:] + sizes[..., :1],
        peak - sizes[..., 2:3],
        peak,
        high_peak,
        high_peak + sizes[..., 4:],
    ]
    return tf.concat(knots, axis=-1)


def _dense(inputs: Tensor, kernel: Tensor) -> Tensor:
    return tf.reshape(tf.reshape(inputs, (-1, inputs.shape[-1])) @ kernel, (*inputs.shape[:-1], -1))


def _squash(sized: Tensor) -> Tensor:
    return tf.sign(sized) * tf.math.log(1 + 2 * tf.abs(sized))


def _size(logarithm: Tensor) -> Tensor:
    return tf.exp(6 * tf.tanh(logarithm / 6))


def _sigmoid(inputs: Tensor) -> Tensor:
    return 0.5 + 0.5 * tf.tanh(0.5 * inputs)  # compiles to fewer instructions than tf.sigmoid
