"""The `dashboard` command on real Kafka."""

import json
import re
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

from stream_app.local.broker import Broker
from stream_app.local.process import free_port
from tests.support import Deployment, wait_until
from tests.web.samples import alert, at, encode, forecast


class Dashboard:
    def __init__(self, deployment):
        self.process = deployment.start("dashboard", "--port", 0)
        self.address = wait_until(lambda: re.search(r"http://\S+", self.process.output()))[0]

    def ask(self, route):
        with build_opener(ProxyHandler({})).open(f"{self.address}api/{route}") as answer:
            return json.load(answer)

    def wait_for(self, **wanted):
        wait_until(lambda: wanted.items() <= self.ask("status").items(), what=lambda: self.ask("status"))


def publish(deployment, windows, zone="dmz", partition=0):
    records = [encode(forecast(zone, window)) for window in windows]
    deployment.produce(deployment.settings.forecasts_topic, records, partition)


def test_it_starts_from_recent_forecasts_but_finds_an_old_open_incident(deployment):
    deployment.configure(dashboard__backfill=30)
    publish(deployment, range(200))
    publish(deployment, range(100, 200), "office", partition=1)
    since = [alert("office", state, n, n) for n in range(1, 200) for state in ("open", "resolved")]
    deployment.produce(deployment.settings.alerts_topic, map(encode, [alert(), *since]))

    dashboard = Dashboard(deployment)
    dashboard.wait_for(state="stale", zones=2)
    assert dashboard.ask("zone?name=dmz")["history"]["time"] == [at(n) for n in range(180, 200)]
    assert [item["incident"] for item in dashboard.ask("incidents")["items"]] == ["dmz/0"]

    deployment.produce(deployment.settings.forecasts_topic, [b"\xff", None, "{}"])
    publish(deployment, [198, 199, 200])
    dashboard.wait_for(state="replaying", unreadable=3)
    assert dashboard.ask("zone?name=dmz")["history"]["time"] == [at(n) for n in range(180, 201)]
    assert dashboard.process.stop() == 0


def test_it_waits_for_its_topics_and_outlives_the_broker(tmp_path):
    broker = Broker(tmp_path / "broker")
    with broker, closing(Deployment(broker.address, tmp_path)) as deployment:
        dashboard = Dashboard(deployment)
        dashboard.wait_for(state="waiting")
        publish(deployment, [0, 1])
        dashboard.wait_for(zones=1)

        broker.kill()
        dashboard.wait_for(state="broker_lost", zones=1)
        broker.start()
        publish(deployment, [2])
        dashboard.wait_for(broker_problem=None, window_end=forecast(window=2).window_end)
        assert dashboard.ask("zone?name=dmz")["history"]["time"] == [at(0), at(1), at(2)]


def test_an_unreachable_broker_is_explained_at_the_start(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    result = Deployment(address, tmp_path).run("dashboard", "--port", 0)
    assert (result.returncode, result.stdout) == (2, "")
    assert address in result.stderr and "Traceback" not in result.stderr
