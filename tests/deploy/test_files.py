import os
import re
import shutil
import socket
from pathlib import Path

import pytest

from stream_app.local.process import Child, free_port
from stream_app.settings import load_settings
from stream_app.simulate import ZONES, simulate
from stream_app.worker.metrics import Metrics
from tests.support import listens, wait_until

DEPLOY = Path(__file__).parents[2] / "deploy"
RSYSLOGD = shutil.which("rsyslogd", path=f"{os.environ['PATH']}:/usr/sbin") or "rsyslogd"


@pytest.mark.parametrize("path", ["compose/sitcast.toml", "kubernetes/base/sitcast.toml"])
def test_the_shipped_settings_load_and_give_the_probes_a_fixed_port(path):
    assert load_settings(DEPLOY / path).worker.port == 6066


def test_compose_has_the_simulators_zones():
    zones = load_settings(DEPLOY / "compose/sitcast.toml").zones
    assert {name: {"networks": list(map(str, zone.networks))} for name, zone in zones.items()} == ZONES


@pytest.mark.parametrize("path", ["prometheus/rules.yml", "kubernetes/autoscaled/scaling.yaml"])
def test_rules_and_scaling_use_metrics_that_workers_have(path):
    used = {name.removesuffix("_total") for name in re.findall(r"sitcast_\w+", (DEPLOY / path).read_text())}
    assert used
    assert used <= {metric.name for metric in Metrics(300).registry.collect()}


def test_rsyslog_ships_each_line_unchanged(deployment, broker, tmp_path):
    lines = [line.text for line in simulate(days=0.01)]
    eve = [line for line in lines if line.startswith("{")]
    eve.append(eve[0][:-1] + f',"payload":"{"A" * 20_000}"}}')
    ufw = [line for line in lines if "[UFW " in line]
    appliances = [
        line if line.startswith("<") else f"<166>{line}"
        for line in lines
        if "%ASA" in line or "devname=" in line
    ]
    assert eve[1:] and ufw and appliances
    (tmp_path / "eve.json").write_text("\n".join(['{"event_type":"flow"}', *eve, ""]))
    (tmp_path / "ufw.log").write_text("\n".join([*ufw, ""]))
    deployment.create_topics()

    port, config = free_port(), (DEPLOY / "shippers/rsyslog.conf").read_text()
    for theirs, ours in {
        "localhost:9092": broker.address,
        'topic="firewall"': f'topic="{deployment.firewall}"',
        'topic="ids"': f'topic="{deployment.ids}"',
        "/var/log/suricata": str(tmp_path),
        "/var/log": str(tmp_path),
        "5514": str(port),
    }.items():
        config = config.replace(theirs, ours)
    (tmp_path / "rsyslog.conf").write_text(f'global(workDirectory="{tmp_path}")\n{config}')
    rsyslog = Child([RSYSLOGD, "-n", "-f", tmp_path / "rsyslog.conf", "-iNONE"], tmp_path / "rsyslog.log")

    def shipped(topic):
        return sorted(record.value.decode() for record in deployment.records(topic))

    try:
        wait_until(lambda: listens(port), what=rsyslog.output)
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall("".join(f"{line}\n" for line in appliances).encode())
        wait_until(lambda: shipped(deployment.ids) == sorted(eve), what=rsyslog.output)
        wait_until(lambda: shipped(deployment.firewall) == sorted(ufw + appliances), what=rsyslog.output)
    finally:
        rsyslog.stop(patience_s=0)
