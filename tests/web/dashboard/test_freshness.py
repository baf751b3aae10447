from stream_app.web.dashboard.freshness import Freshness

NOW = 1_000_000


def loaded(newest_end_s=None):
    freshness = Freshness(window_s=300, grace_s=30)
    if newest_end_s:
        freshness.saw_window(newest_end_s - 300, newest_end_s, NOW)
    freshness.loading = False
    return freshness


def fed(first_end_s, every_s):
    """Five windows arrive, the last of them now."""
    freshness = loaded()
    for n in range(5):
        freshness.saw_window(first_end_s + 300 * (n - 1), first_end_s + 300 * n, NOW - (4 - n) * every_s)
    return freshness


def test_it_is_loading_and_then_waiting_for_a_first_window():
    assert (Freshness(300, 30).state(NOW), loaded().state(NOW)) == ("loading", "waiting")


def test_it_is_live_until_the_next_window_is_overdue():
    freshness = loaded(NOW)
    assert (freshness.state(NOW + 340), freshness.state(NOW + 600)) == ("live", "stale")


def test_old_records_found_at_the_start_are_stale_at_once():
    assert loaded(NOW - 86_400).state(NOW) == "stale"


def test_old_windows_arriving_quickly_are_a_replay_until_they_stop():
    freshness = fed(NOW - 86_400, every_s=1)
    assert (freshness.state(NOW + 5), freshness.state(NOW + 20)) == ("replaying", "stale")


def test_old_windows_arriving_at_their_own_pace_are_delayed():
    freshness = fed(NOW - 7200, every_s=300)
    assert (freshness.state(NOW + 290), freshness.state(NOW + 600)) == ("delayed", "stale")


def test_repeats_of_old_windows_are_no_progress():
    freshness = loaded(NOW - 86_400)
    freshness.saw_window(NOW - 86_700, NOW - 86_400, NOW)
    assert freshness.state(NOW) == "stale"


def test_a_lost_broker_outweighs_recent_data():
    freshness = loaded(NOW)
    freshness.broker_problem = "Gone."
    assert freshness.state(NOW) == "broker_lost"
