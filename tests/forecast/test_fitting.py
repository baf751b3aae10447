import numpy as np

from stream_app.forecast.calendar import Calendar
from stream_app.forecast.fitting import history_samples
from tests.forecast.support import MONDAY, noise


def test_training_samples_hold_nothing_of_the_held_out_part():
    times, values = MONDAY + 300 * np.arange(200), noise(200)
    changed = np.concatenate([values[:160], 2 * values[160:]])

    (training, judging), (other_training, other_judging) = (
        history_samples([(times, own)], Calendar(300, "UTC"), seed=0) for own in (values, changed)
    )

    assert all(map(np.array_equal, training, other_training))
    assert not np.array_equal(judging.targets, other_judging.targets)
