from pathlib import Path

import pytest

from stream_app.engine import SENSORS_KEY
from stream_app.errors import UserError
from tests.engine.bench import ATTACK, CALM, DAY, Bench, story

STORED = Path(__file__).with_name("stored")


def after_an_attack_and_an_outage():
    """The files in `stored` were dumped from this, by the release that introduced their version."""
    bench = Bench(watch_sensors=True)
    bench.close(CALM, times=2 * DAY)
    bench.close(ATTACK)
    bench.close({}, times=4)
    return bench


def test_version_1_opens_and_carries_on():
    original, restored = after_an_attack_and_an_outage(), Bench(watch_sensors=True)
    restored.engine.restore("dmz", (STORED / "zone-v1.bin").read_bytes())
    restored.engine.restore(SENSORS_KEY, (STORED / "sensors-v1.bin").read_bytes())
    restored.window = restored.engine.last_window("dmz") + 1
    alerts = restored.close(CALM, times=10)
    assert story(alerts) == [("resolved", "sensor_silent"), ("resolved", "threshold")]
    assert alerts == original.close(CALM, times=10)


@pytest.mark.parametrize("key", ["dmz", SENSORS_KEY])
def test_any_damage_is_refused_and_changes_nothing(key):
    bench = Bench(watch_sensors=True)
    bench.close(ATTACK)
    stored = bench.engine.dump(key)
    other = bench.engine.dump("dmz" if key == SENSORS_KEY else SENSORS_KEY)
    flipped = [stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :] for at in range(len(stored))]
    for damaged in (*flipped, *(stored[:size] for size in range(len(stored))), other):
        with pytest.raises(UserError, match=r"corrupt|version"):
            bench.engine.restore(key, damaged)
    assert bench.engine.dump(key) == stored


def test_a_later_version_asks_for_an_upgrade():
    stored = (STORED / "zone-v1.bin").read_bytes()
    with pytest.raises(UserError, match=r"version 99.*upgrade"):
        Bench().engine.restore("dmz", bytes([99]) + stored[1:])
