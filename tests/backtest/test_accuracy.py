import random
from statistics import mean

import pytest

from stream_app.backtest.accuracy import ZoneAccuracy, season_windows
from tests.backtest.inputs import record


def plain_scores(values, bands, step, season):
    """The definitions, one forecast at a time."""
    rows, ewma = [], None
    for origin, value in values.items():
        ewma = value if ewma is None else 0.7 * ewma + 0.3 * value
        if (truth := values.get(origin + step)) is not None:
            earlier = origin + step
            while earlier > origin:
                earlier -= season
            low, middle, high = bands[origin][step - 1]
            guesses = (middle, value, values.get(earlier, value), ewma)
            rows.append([low <= truth <= high, *(abs(truth - guess) for guess in guesses)])
    return len(rows), [mean(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(("window_s", "season", "horizon"), [(900, 96, 3), (21_600, 4, 9), (86_400, 7, 1)])
def test_scores_match_their_definitions_across_gaps_and_blocks(window_s, season, horizon):
    rng, accuracy, values, bands = random.Random(0), ZoneAccuracy(window_s, horizon), {}, {}
    for window in [*range(300), *range(10**7, 10**7 + 200)]:
        missing, value = rng.random() < 0.1, rng.gauss(0, 5)
        bands[window] = [sorted(rng.gauss(0, 5) for _ in range(3)) for _ in range(horizon)]
        accuracy.add(window * window_s, record(value, bands[window], missing=missing))
        if not missing:
            values[window] = value

    scores = accuracy.finish().by_step()

    assert season_windows(window_s) == season
    assert [score.step for score in scores] == list(range(1, horizon + 1))
    for score in scores:
        count, expected = plain_scores(values, bands, score.step, season)
        assert score.scored == count
        assert [score.coverage, *score.error.values()] == pytest.approx(expected)


def test_one_window_gives_no_score():
    accuracy = ZoneAccuracy(300, 1)
    accuracy.add(0, record(5))
    errors = accuracy.finish()
    assert (errors.by_step(), errors.relative_error(), errors.coverage()) == ([], None, None)
