import pytest

from stream_app.backtest.judge import Episodes, Judge
from stream_app.read.labels import Episode
from tests.backtest.inputs import alert, record

EPISODE = Episode(1000, 2000, "dmz", "intrusion")


def judged(*moments, episode=EPISODE):
    """Each moment is a window's end, its value and its alerts; windows last 100 s and the horizon 300 s."""
    judge = Judge(Episodes([episode], 100), horizon_s=300)
    for time, value, *alerts in moments:
        judge.see(time, [record(value or 0, missing=value is None)], alerts)
    return judge


@pytest.mark.parametrize(("time", "caught"), [(1000, False), (1100, True), (2100, True), (2200, False)])
def test_an_alert_catches_an_episode_that_its_window_overlaps(time, caught):
    score = judged((time, 0, alert("a"))).label_score([0], zone_days=2)
    assert (score.caught, score.false_per_zone_day) == ((1, 0) if caught else (0, 0.5))


def test_an_episode_without_a_zone_is_caught_anywhere():
    elsewhere = (1500, 0, alert("a", zone="office"))
    assert judged(elsewhere).label_score([0], 1).caught == 0
    assert judged(elsewhere, episode=Episode(1000, 2000)).label_score([0], 1).caught == 1


@pytest.mark.parametrize(("severity", "caught"), [("high", 0), ("critical", 1)])
def test_an_incident_that_was_open_already_must_rise_in_severity(severity, caught):
    judge = judged((500, 0, alert("a")), (1500, 0, alert("a", "update", severity=severity)))
    score = judge.label_score([0], 1)
    assert (score.caught, score.false_alerts) == (caught, 1 - caught)


def test_health_alerts_neither_catch_nor_count_as_false():
    judge = judged((500, 0, alert("a", kind="sensor_clock")), (1500, 0, alert("b", kind="sensor_silent")))
    score = judge.label_score([0], 1)
    assert (score.caught, score.false_alerts) == (0, 0)
    assert judge.alert_score(1).incidents == {"sensor_clock": 1, "sensor_silent": 1}


def test_the_lead_is_measured_to_the_first_window_at_the_threshold():
    judge = judged((1200, 60, alert("a", kind="forecast")), (1600, 80), (1700, 95))
    score = judge.label_score([0], 1)
    assert (score.median_lead_s, score.details[0].caught_by) == (400, "forecast")


@pytest.mark.parametrize(
    ("later", "outcome"),
    [
        ([(300, 70), (400, 80)], (1, 1)),
        ([(400, 70), (500, 80)], (1, 0)),
        ([(400, None), (500, 80)], (1, 0)),
        ([(200, 70)], (0, 0)),
    ],
)
def test_a_forecast_comes_true_only_within_the_horizon_and_is_unknown_before_its_end(later, outcome):
    score = judged((100, 70, alert("a", kind="forecast")), *later).alert_score(1)
    assert (score.forecasts, score.came_true) == outcome
