import numpy as np

from stream_app.forecast import network
from stream_app.forecast.runtime import tf


def test_the_lstm_is_the_one_in_keras():
    import keras

    random = np.random.default_rng(0)
    sequence, kernel, bias = (
        random.normal(size=shape).astype(np.float32) for shape in ((2, 6, 3), (3 + 4, 16), 16)
    )
    layer = keras.layers.LSTM(4)
    layer.build(sequence.shape)
    layer.set_weights([kernel[:3], kernel[3:], bias + np.repeat([0, 1, 0, 0], 4)])

    found = network.lstm(tf.transpose(sequence, (1, 0, 2)), kernel, bias)

    np.testing.assert_allclose(found, layer(sequence), atol=1e-5)
