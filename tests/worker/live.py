"""Inputs and waits for tests of real workers."""

import json
import re
import urllib.error
import urllib.request
from datetime import UTC, datetime

from tests.support import wait_until

PAST = 1_767_225_600  # 2026-01-01


def eve(time, dst_ip="192.0.2.10", src_ip="198.51.100.7", severity=2, host="ids-1"):
    stamp = datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f+0000")
    alert = {"action": "allowed", "signature": f"Example rule {severity}", "severity": severity}
    fields = {
        "timestamp": stamp,
        "event_type": "alert",
        "src_ip": src_ip,
        "dest_ip": dst_ip,
        "dest_port": 443,
    }
    return json.dumps(fields | {"proto": "TCP", "alert": alert, "host": host})


def start_worker(deployment):
    worker = deployment.start("worker")
    wait_until(lambda: "Worker ready" in worker.output() or not worker.running, what=worker.output)
    assert worker.running, worker.output()
    return worker


def forecasts_through(deployment, window_end):
    """The forecast topic, once every zone in it has a record that ends at or after `window_end`."""

    def complete():
        records = deployment.read(deployment.settings.forecasts_topic)
        ends = {record["zone"]: seconds(record["window_end"]) for record in records}
        return records if ends and min(ends.values()) >= window_end else None

    return wait_until(complete, what=f"forecasts through {window_end}")


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def get(worker, path):
    """The status and text of a path on the worker's own port."""
    port = re.search(r'"port": (\d+)', worker.output())[1]
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
