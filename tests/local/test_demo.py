import os
import re
import signal
import subprocess
import urllib.request
from contextlib import closing

import psutil
import pytest
from rich.console import Console

from stream_app.local.process import Child
from stream_app.local.views import LiveView
from stream_app.records import AlertRecord, Contributors, ForecastRecord, ForecastStep, ModelStatus
from tests.support import SITCAST, wait_until


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


def test_the_demo_forecasts_the_campaign_whatever_the_users_settings(tmp_path, scratch):
    (tmp_path / "sitcast.toml").write_text("not TOML")
    env = os.environ | {"TMPDIR": str(scratch), "SITCAST_WINDOW": "nonsense"}
    command = [*SITCAST, "demo", "--once", "--speed", "100000"]
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr

    alerts = re.findall(r"^ALERT +\S+ +(\w+) +(\w+) +\w+ +(\w+)", result.stdout, re.MULTILINE)
    campaign = [kind for zone, _, kind in alerts if zone == "dmz"]
    assert campaign.index("forecast") < campaign.index("threshold")
    states = [state for _, state, _ in alerts]
    assert states.count("OPEN") == states.count("RESOLVED") >= 2
    assert len(re.findall(r"^forecast +\S+ +dmz ", result.stdout, re.MULTILINE)) >= 48
    assert " late]" not in result.stdout
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_demo_leaves_nothing_behind(tmp_path, scratch, ending):
    demo = Child([*SITCAST, "demo"], tmp_path / "log", os.environ | {"TMPDIR": str(scratch)})
    try:
        if ending == signal.SIGINT:
            [address] = wait_until(lambda: re.findall(r"Dashboard: (\S+)", demo.output()), 300, demo.output)
            with closing(urllib.request.urlopen(address)) as page:
                assert b"Sitcast" in page.read()
        else:  # while Kafka is starting
            wait_until(lambda: list(scratch.glob("*/broker/kafka-data/meta.properties")), 300, demo.output)
        family = psutil.Process(demo.pid).children(recursive=True)
        os.kill(demo.pid, ending)
        assert demo.wait() == 0
    finally:
        demo.stop(patience_s=0)
    assert family
    wait_until(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in demo.output()
    assert list(scratch.iterdir()) == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_live_view_shows_zones_and_open_alerts_as_plain_text():
    console = Console(width=100, record=True)
    time = "2026-03-01T10:05:00Z"
    with LiveView(console) as view:
        view.dashboard("http://127.0.0.1:8066/")
        view.forecast(
            ForecastRecord(
                id="1",
                zone="dmz",
                window_start=time,
                window_end=time,
                events=9,
                situation=100,
                level="critical",
                threshold=80,
                forecast=[ForecastStep(time, 0, 0, 9, 0.75)],
                contributors=Contributors(),
                model=ModelStatus(False, None, "ok"),
            )
        )
        view.alert(
            AlertRecord(
                id="1",
                incident="1",
                state="open",
                kind="surge",
                zone="dmz",
                time=time,
                opened=time,
                severity="high",
                summary="[/bold]\x1b[2J",
            )
        )
    shown = console.export_text()
    assert "surge: [/bold]\\x1b[2J" in shown
    assert re.search(r"dmz +█ +▁ +100 critical +75% +surge", shown)
    assert "http://127.0.0.1:8066/" in shown
