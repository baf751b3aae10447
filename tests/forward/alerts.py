"""Alerts for the forwarder's tests."""

import time

import msgspec

from stream_app.forward.sinks import make_sink
from stream_app.forward.sinks.base import Change, settle
from stream_app.records import AlertRecord, Band, Contributor, Contributors, Search
from stream_app.settings import Settings
from stream_app.times import iso

HOSTILE = 'ET ü|x\\ src=1.2.3.4\r\n<134>1 - - forged "}\n{"a":\'<script>\'\x1b[2J\x00\u2028\x85\\'
START_S = int(time.time()) - 3600


def alert(incident="i", step=0, signature="ET SCAN Nmap", **fields):
    time = iso(START_S + step)
    usual = {
        "id": f"{incident}/{step}",
        "incident": str(incident),
        "state": "update" if step else "open",
        "kind": "forecast",
        "zone": "dmz",
        "time": time,
        "opened": iso(START_S),
        "severity": "high",
        "summary": f"dmz is heading for its threshold, led by {signature}",
        "situation": 71.6,
        "threshold": 80.0,
        "expected": Band(20.0, 30.5, 41.0),
        "events": 1843,
        "probability": 0.83,
        "seconds_to_breach": 900,
        "contributors": Contributors(
            sources=[Contributor("scanner-host", 900, 0.5), Contributor("203.0.113.7", 700, 0.4)],
            targets=[Contributor("2001:db8::5", 1200, 0.7)],
            ports=[Contributor("22", 1200, 0.7)],
            signatures=[Contributor(signature, 1000, 0.6)],
        ),
        "new_signatures": [signature],
        "search": Search(iso(START_S - 300), time, {"dst_ip": ["2001:db8::/48"]}),
    }
    return AlertRecord(**(usual | fields))


def publish(deployment, alerts, partition=0):
    values = [msgspec.json.encode(one) if isinstance(one, AlertRecord) else one for one in alerts]
    deployment.produce(deployment.settings.alerts_topic, values, partition)


def settings_with(**options):
    return Settings(sinks={"siem": options})


async def send(alerts, **options):
    """Take the alerts to a new sink, and return a verdict for each."""
    sink = make_sink("siem", settings_with(**options))
    changes = [one if isinstance(one, Change) else Change(one) for one in alerts]
    verdicts = []
    try:
        while left := changes[len(verdicts) :]:
            verdicts += await settle(sink, left[: sink.batch_size])
    finally:
        await sink.close()
    return verdicts
