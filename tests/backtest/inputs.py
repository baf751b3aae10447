"""Small inputs and records for the backtest's tests."""

import json
import random

from stream_app.records import AlertRecord, Contributors, ForecastRecord, ForecastStep, ModelStatus
from stream_app.times import iso

START = 1_704_067_200  # 2024-01-01
WINDOW_S = 300


def event(window, second=0, **fields):
    return {"time": iso(START + window * WINDOW_S + second), "src_ip": "203.0.113.7", **fields}


def attack(windows=60, during=range(40, 44), zones=("dmz", "office")):
    """Low detections in each zone, and a run of critical ones in the first."""
    rng = random.Random(1)
    events = [
        event(window, rng.randrange(WINDOW_S), zone=zone, dst_port=rng.randrange(20, 25), signature="Probe")
        for window in range(windows)
        for zone in zones
        for _ in range(rng.randint(2, 6))
    ]
    grave = {"zone": zones[0], "severity": "critical", "signature": "Web shell", "count": 50}
    return events + [event(window, second, **grave) for window in during for second in range(10)]


def as_lines(events):
    return "".join(f"{json.dumps(item) if isinstance(item, dict) else item}\n" for item in events).encode()


def write(path, events):
    path.write_bytes(as_lines(events))
    return path


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def record(value, bands=((0, 0, 0),), zone="dmz", missing=False):
    return ForecastRecord(
        id="",
        zone=zone,
        window_start="",
        window_end="",
        events=0,
        situation=value,
        level="calm",
        threshold=80,
        forecast=[ForecastStep("", *band, p_breach=0) for band in bands],
        contributors=Contributors(),
        model=ModelStatus(False, None, "ok"),
        missing=missing,
    )


def alert(incident, state="open", kind="threshold", severity="high", zone="dmz"):
    times = {"time": "", "opened": ""}
    return AlertRecord(
        id="", incident=incident, state=state, kind=kind, zone=zone, severity=severity, summary="", **times
    )
