import numpy as np

from stream_app.seal.pace import Pace
from stream_app.seal.watermark import Watermark

NOW = 1_800_000_000.0
YESTERDAY = NOW - 86400
PACE = Pace(window_s=300, grace_s=30, quiet_after_s=5)


def play(batches_by_second, is_caught_up=True):
    """The claim after one batch of event times each second."""
    watermark = Watermark(PACE)
    for second, times in enumerate(batches_by_second):
        watermark.observe(np.array(times, float), NOW + second)
        if is_caught_up:
            watermark.caught_up(NOW + second)
        claim = watermark.claim(NOW + second)
    return claim


def test_live_events_move_the_mark_at_once():
    assert play([[NOW - 1]]).mark == NOW - 1


def test_a_fast_clock_never_moves_the_mark_past_the_real_one():
    assert play([[NOW + 1800]]).mark == NOW


def test_a_backlog_full_of_one_fast_sensor_stays_behind_the_others():
    assert play([[YESTERDAY + 1800] * 100], is_caught_up=False).mark <= YESTERDAY


def test_a_replay_follows_its_slowest_sensor_even_past_a_present_day_event():
    claim = play([[YESTERDAY + 60 * second, NOW] for second in range(20)])
    assert (claim.mark, claim.idle_at) == (YESTERDAY + 60 * 14, None)


def test_a_sensor_that_is_simply_hours_slow_holds_nothing_back_for_long():
    assert play([[NOW + second - 18000, NOW + second] for second in range(20)]).mark == NOW + 19


def test_the_mark_reaches_the_last_event_once_input_stops():
    claim = play([[YESTERDAY, YESTERDAY + 900], *[[]] * 6])
    assert (claim.mark, claim.quiet) == (YESTERDAY + 900, True)


def test_a_new_owner_in_a_replay_waits_before_it_calls_the_partition_quiet():
    watermark = Watermark(PACE, high=YESTERDAY + 1800, high_at=NOW - 1)
    claims = []
    for second in range(7):
        watermark.caught_up(NOW + second)
        claims.append(watermark.claim(NOW + second))
    assert all(claim.mark < YESTERDAY and not claim.quiet for claim in claims[:5])
    assert (claims[-1].mark, claims[-1].quiet) == (YESTERDAY + 1800, True)
