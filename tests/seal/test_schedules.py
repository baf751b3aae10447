from collections import Counter

import pytest

from stream_app.seal import reports
from tests.seal.simulation import Schedule

SCHEDULES_OF_EACH_KIND = 500


def check(schedule):
    assert all(len(values) == 1 for values in schedule.forecasts.values()), "a repeat differs"
    assert all(len(values) == 1 for values in schedule.rejected.values()), "a repeat differs"
    counted = Counter({key: min(values)[0] for key, values in schedule.forecasts.items()})
    refused = Counter()
    for ((cause, sensor, count),) in schedule.rejected.values():
        refused[cause, sensor] += count
    assert refused.pop(("empty", None), 0) == schedule.junk
    assert counted.total() + refused.total() == schedule.sent.total()
    assert set(refused) <= {("late", "slow")}
    assert counted <= schedule.sent
    last = max(window for _, window in counted)
    for zone in {zone for zone, _ in counted}:
        windows = sorted(window for name, window in counted if name == zone)
        assert windows == list(range(windows[0], windows[-1] + 1))
        assert windows[-1] >= min(last, max(window for _, window in schedule.sent))
    return refused.total()


@pytest.mark.parametrize("kind", ["live", "slow", "replay", "backlog"])
def test_no_event_is_lost_or_counted_twice_in_any_schedule(kind, monkeypatch):
    monkeypatch.setattr(reports, "CHUNK_BYTES", 200)  # so that crashes fall between a report's chunks
    late = 0
    for seed in range(SCHEDULES_OF_EACH_KIND):
        try:
            late += check(Schedule(seed, kind).run())
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    assert bool(late) == (kind == "slow")
