import time
import tomllib
from collections import Counter

import numpy as np
import pytest

from stream_app.fold.placement import Placer
from stream_app.fold.tally import Tally
from stream_app.read.reader import Reader
from stream_app.settings import Settings
from stream_app.simulate import SETTINGS_TOML, ZONES, simulate
from tests.engine.bench import MONDAY, Bench, story

SETTINGS = Settings(zones=ZONES)


@pytest.fixture(scope="module")
def simulation():
    return simulate(3, MONDAY, days=2, volume=0.3)


@pytest.fixture(scope="module")
def lines(simulation):
    return list(simulation)


@pytest.fixture(scope="module")
def events(simulation, lines):
    return Reader(SETTINGS).read([line.text.encode() for line in lines], simulation.end).events


def test_a_seed_fixes_the_lines():
    one = simulate(1, MONDAY, 0.05)
    assert list(one) == list(one) == list(simulate(1, MONDAY, 0.05)) != list(simulate(2, MONDAY, 0.05))


def test_lines_are_in_order_and_within_the_days(simulation, lines):
    times = [line.time for line in lines]
    assert times == sorted(times)
    assert MONDAY <= times[0] < times[-1] < simulation.end == MONDAY + 2 * 86_400


def test_by_default_the_days_end_just_before_now():
    assert 0 <= -simulate(days=3).end + time.time() < 3700


def test_a_campaign_and_a_sudden_attack_come_every_third_day():
    days = [((e.start - MONDAY) // 86_400, e.label) for e in simulate(1, MONDAY, 5).episodes]
    assert days == [(1, "campaign"), (1, "sudden"), (4, "campaign"), (4, "sudden")]


def test_the_settings_file_has_the_zones():
    assert Settings(**tomllib.loads(SETTINGS_TOML)) == SETTINGS


def test_every_line_reads_as_an_event_at_its_time(lines, events):
    assert len(events) == len(lines)
    assert np.abs(events.time - np.array([line.time for line in lines])[events.line]).max() <= 1
    assert set(events.sensor) == {"fw-edge", "fw-core", "fw-office", "ids-core", "ids-office"}


def test_the_office_is_busier_by_day(lines):
    hours = Counter(line.time % 86_400 // 3600 for line in lines if 'action="accept"' in line.text)
    assert hours[13] > 3 * hours[1]


def test_each_attack_is_one_incident_and_only_the_campaign_is_forecast(simulation, events):
    tally, bench = Tally(Placer(SETTINGS), 300), Bench(watch_sensors=True, zones=ZONES)
    tally.add(events, np.ones(len(events), bool))
    for _, totals in sorted(tally.drain().items()):
        bench.close(totals.zones, sensors=totals.sensors)
    campaign, sudden = ([a for a in bench.alerts if a.zone == e.zone] for e in simulation.episodes)
    assert [kind for _, kind in story(campaign)][-3:] == ["forecast", "threshold", "threshold"]
    assert story(sudden) == [("open", "threshold"), ("resolved", "threshold")]
    assert len({alert.incident for alert in bench.alerts}) == 2
