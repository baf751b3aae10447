"""Every command that uses Kafka, on a broker that demands credentials."""

import json
import re
import time
import urllib.request

import pytest

from tests.support import wait_until
from tests.support.security import PASSWORD, grant


@pytest.mark.parametrize("sign_in", ["scram", "mutual_tls"])
def test_events_become_forecasts_and_forwarded_alerts(guarded, secured, sign_in, tmp_path):
    siem = f"{guarded.name}.siem"
    guarded.configure(
        f'[sinks.siem]\ntype = "kafka"\ntopic = "{siem}"\nhistoric = true',
        window="10s",
        grace="0s",
        alerts__threshold=1,
        topics__partitions=1,
        worker__quiet_after="1s",
        dashboard__port=0,
    )
    if sign_in == "scram":
        # Just the rights in docs/kafka.md.
        grant(guarded.settings, "topic", guarded.name, "read", "write", "create")
        grant(guarded.settings, "group", guarded.name, "read")
        guarded.configure(**secured.scram("limited"))
    else:
        guarded.configure(**secured.mutual_tls())
    start = (time.time() - 2 * 86_400) // 10 * 10
    events = [{"time": start + second, "severity": "critical", "count": 1000} for second in range(60)]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    outputs = []

    def run(*arguments):
        result = guarded.run(*arguments)
        outputs.append(result.stdout + result.stderr)
        assert result.returncode == 0, outputs[-1]
        return result.stdout

    run("send", tmp_path / "events.jsonl")
    services = worker, forwarder, dashboard = [
        guarded.start(name) for name in ("worker", "forward", "dashboard")
    ]
    wait_until(lambda: len(guarded.read(guarded.settings.forecasts_topic)) >= 5, 300, worker.output)
    wait_until(lambda: guarded.read(siem), what=forwarder.output)
    [address] = wait_until(
        lambda: re.findall(r"^http://\S+", dashboard.output(), re.MULTILINE), what=dashboard.output
    )
    wait_until(lambda: b"default" in fetch(f"{address}api/zones"), what=dashboard.output)

    assert "10,000 events" in run("tail", "forecasts", "--no-follow")
    assert "workers: 1 running" in run("check")
    run("backtest", "--topics", "--out", tmp_path / "backtest")
    assert len((tmp_path / "backtest" / "forecasts.jsonl").read_text().splitlines()) == 6
    assert [service.stop() for service in services] == [0, 0, 0]
    assert "default" in run("state", "list")
    assert not any(PASSWORD in output for output in [*outputs, *(service.output() for service in services)])


def fetch(address):
    with urllib.request.urlopen(address) as response:
        return response.read()
