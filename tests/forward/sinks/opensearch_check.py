"""Against real OpenSearch, outside the default suite: docs/siem.md has the command."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from stream_app.forward.probe import probe_sinks
from stream_app.forward.sinks.base import Unavailable
from stream_app.local.process import LOOPBACK, free_port
from tests.forward.alerts import HOSTILE, alert, send, settings_with
from tests.forward.receivers import Server
from tests.support import wait_until

NOBODY = "65534"


class OpenSearch(Server):
    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}"

    def command(self):
        home = Path(os.environ["OPENSEARCH_HOME"])
        (home / "plugins").mkdir(exist_ok=True)  # A conda package cannot hold an empty folder.
        shutil.copytree(home / "config", self.directory / "config", dirs_exist_ok=True)
        java = self.directory / "config" / "jvm.options"
        java.write_text(java.read_text().replace("=logs/", f"={self.directory}/"))
        options = {
            "discovery.type": "single-node",
            "network.host": LOOPBACK,
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.directory / "data",
            "path.logs": self.directory / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        unprivileged = []
        if os.geteuid() == 0:  # OpenSearch does not run as root.
            subprocess.run(["chown", "-R", NOBODY, self.directory], check=True)
            unprivileged = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [
            *unprivileged,
            "env",
            f"OPENSEARCH_PATH_CONF={self.directory / 'config'}",
            "OPENSEARCH_JAVA_OPTS=-Xms384m -Xmx384m -XX:TieredStopAtLevel=1",
            home / "bin" / "opensearch",
            *(f"-E{key}={value}" for key, value in options.items()),
        ]

    def is_ready(self):
        assert self.process.running, self.process.output()
        return "] started" in self.process.output()

    def ask(self, path, body=None, method="POST"):
        request = Request(
            self.url + path,
            body and json.dumps(body).encode(),
            {"Content-Type": "application/json"},
            method=method,
        )
        with urlopen(request) as response:
            return json.load(response)

    def find(self, index, query):
        self.ask(f"/{index}/_refresh")
        return [hit["_source"] for hit in self.ask(f"/{index}/_search", {"query": query})["hits"]["hits"]]


@pytest.fixture(scope="module")
def opensearch():
    with tempfile.TemporaryDirectory() as directory:
        server = OpenSearch(Path(directory)).start()
        wait_until(lambda: server.ask("/_cluster/health", method="GET")["status"] == "green")
        yield server
        server.stop()


@pytest.mark.parametrize(("name", "prefix"), [("ecs", "sitcast."), ("ocsf", "unmapped."), ("json", "")])
async def test_each_format_is_stored_once_with_the_right_types(opensearch, name, prefix):
    alerts = [alert(1, situation=1, signature="2026-03-01"), alert(2, situation=1.5, signature=HOSTILE)]
    for _ in range(2):
        assert (
            await send(alerts, type="opensearch", url=opensearch.url, format=name, index=name) == [None] * 2
        )
    assert len(opensearch.find(name, {"range": {f"{prefix}time": {"gte": "now-1d"}}})) == 2
    assert len(opensearch.find(name, {"range": {f"{prefix}situation": {"gt": 1.2}}})) == 1
    assert len(opensearch.find(name, {"term": {f"{prefix}new_signatures": HOSTILE}})) == 1


async def test_addresses_can_be_searched_by_network(opensearch):
    await send([alert()], type="opensearch", url=opensearch.url)
    assert len(opensearch.find("sitcast-alerts", {"term": {"source.ip": "203.0.113.0/24"}})) == 1


async def test_a_document_that_does_not_fit_is_refused_alone(opensearch):
    opensearch.ask("/strict", {"mappings": {"properties": {"zone": {"type": "integer"}}}}, "PUT")
    alerts = [alert(1, zone="1"), alert(2), alert(3, zone="3"), alert("x" * 600, zone="4")]
    verdicts = await send(alerts, type="opensearch", url=opensearch.url, format="json", index="strict")
    assert [verdict is None for verdict in verdicts] == [True, False, True, False]


async def test_a_closed_index_is_an_outage(opensearch):
    opensearch.ask("/shut", method="PUT")
    opensearch.ask("/shut/_close")
    with pytest.raises(Unavailable, match="index_closed"):
        await send([alert()], type="opensearch", url=opensearch.url, index="shut")


async def test_the_probe_knows_the_cluster(opensearch):
    [finding] = await probe_sinks(settings_with(type="opensearch", url=opensearch.url))
    assert finding.ok
