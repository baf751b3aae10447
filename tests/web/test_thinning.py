import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stream_app.web.thinning import thin


def series(values):
    rows = np.zeros(len(values), dtype=[("time", float), ("situation", float)])
    rows["time"], rows["situation"] = np.arange(len(values)), values
    return rows


@given(st.lists(st.floats(-1e12, 1e12) | st.just(np.nan), min_size=1, max_size=200), st.integers(4, 40))
def test_extremes_and_ends_survive_within_the_budget(values, budget):
    rows = series(values)
    kept, _ = thin(rows, budget, [])
    assert len(kept) <= budget + 3
    assert (kept["time"][0], kept["time"][-1]) == (0, len(values) - 1)
    assert (np.diff(kept["time"]) > 0).all()
    for extreme in (np.fmax, np.fmin):
        np.testing.assert_equal(extreme.reduce(kept["situation"]), extreme.reduce(rows["situation"]))


def test_every_lone_spike_of_a_year_survives():
    values, spikes = np.zeros(105_120), np.arange(777, 105_120, 1000)
    values[spikes] = 1
    assert set(spikes) <= set(thin(series(values), 2000, [])[0]["time"])


def test_windows_near_a_mark_are_all_kept():
    assert set(range(4990, 5010)) <= set(thin(series(np.zeros(10_000)), 100, [5000])[0]["time"])


def test_many_marks_do_not_break_the_budget():
    assert len(thin(series(np.zeros(10_000)), 100, list(range(0, 10_000, 250)))[0]) <= 203
