import math

from stream_app.web.track import Track, as_columns
from tests.web.samples import at, forecast


def track_of(*records, limit=None):
    track = Track(limit)
    for record in records:
        track.add(record)
    return as_columns(track.rows())


def test_each_value_stands_beside_the_forecast_made_one_window_before():
    columns = track_of(forecast(window=0, expects=41), forecast(window=1, situation=44, expects=99))
    assert [columns[name][1] for name in ("situation", "p10", "p50", "p90")] == [44, 36, 41, 46]
    assert math.isnan(columns["p50"][0])


def test_a_forecast_is_not_carried_across_a_gap():
    assert math.isnan(track_of(forecast(window=0), forecast(window=2))["p50"][1])


def test_a_missing_window_is_not_a_calm_one():
    assert math.isnan(track_of(forecast(situation=0, missing=True))["situation"][0])


def test_replayed_windows_are_dropped_and_only_the_latest_kept():
    records = [forecast(window=window) for window in (0, 1, 2, 1, 2, 3)]
    assert track_of(*records, limit=3)["time"] == [at(1), at(2), at(3)]
