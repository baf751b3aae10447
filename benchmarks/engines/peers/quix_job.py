"""Quix Streams: `group_by` and a tumbling count, emitted once. Only two fields are shuffled."""

import json
import sys
from datetime import datetime
from pathlib import Path

from quixstreams import Application
from quixstreams.dataframe.windows import Aggregator

job = json.loads(Path(sys.argv[1]).read_text())
zones = job["prefixes"]


class CountBySeverity(Aggregator):
    def initialize(self):
        return [0, 0, 0]

    def agg(self, old, new, timestamp):
        old[new["severity"] - 1] += 1
        return old

    def result(self, value):
        return value


def event_time_ms(eve, *_):
    return int(datetime.fromisoformat(eve["timestamp"]).timestamp() * 1000)


def zoned(eve):
    return {"zone": zones[eve["dest_ip"].rpartition(".")[0]], "severity": eve["alert"]["severity"]}


def as_row(window, zone, *_):
    return {"zone": zone, "start": window["start"] // 1000, "counts": window["counts"]}


app = Application(
    job["broker"],
    consumer_group=job["name"],
    auto_offset_reset="earliest",
    state_dir=Path(job["directory"]) / "state",
    loglevel="WARNING",
    producer_extra_config={"linger.ms": 100},  # For throughput: larger batches.
)
source = app.topic(job["source"], key_deserializer="str", timestamp_extractor=event_time_ms)
output = app.topic(f"{job['name']}-counts", key_serializer="str")

events = app.dataframe(source).apply(zoned)
if not job["keyed"]:
    events = events.group_by("zone")
windows = events.tumbling_window(job["window_s"] * 1000, grace_ms=job["grace_s"] * 1000)
# Closing by key would search the store for each event.
closed = windows.agg(counts=CountBySeverity()).final(closing_strategy="partition")
closed.apply(as_row, metadata=True).to_topic(output)
app.run()
