"""Faust's stock tumbling table, with uvloop, orjson and the in-memory store. Only three fields are shuffled."""

import json
import os
from datetime import datetime
from pathlib import Path

import faust

job = json.loads(Path(os.environ["JOB"]).read_text())
zones = job["prefixes"]
app = faust.App(
    job["name"],
    broker=f"kafka://{job['broker']}",
    datadir=job["directory"],
    topic_partitions=job["partitions"],
    web_enabled=False,
    # For throughput: larger batches.
    producer_linger=0.1,
    producer_max_batch_size=128 * 1024,
)
source = app.topic(job["source"], key_serializer="raw", value_serializer="json")
by_zone = app.topic(f"{job['name']}-by-zone", key_serializer="raw", value_serializer="json", internal=True)


def seconds_of(eve):
    return datetime.fromisoformat(eve["timestamp"]).timestamp()


def zone_of(eve):
    return zones[eve["dest_ip"].rpartition(".")[0]]


def event_time(event):
    return seconds_of(event.value) if job["keyed"] else event.value[2]


# Faust expires windows by the wall clock, and the input is hours old.
counts = app.Table("counts", default=int).tumbling(job["window_s"], expires=86400).relative_to(event_time)

if job["keyed"]:

    @app.agent(source)
    async def count_keyed(stream):
        async for eve in stream:
            counts[f"{zone_of(eve)}/{eve['alert']['severity']}"] += 1

else:

    @app.agent(source)
    async def shuffle(stream):
        async for eve in stream:
            zone = zone_of(eve)
            await by_zone.send(key=zone, value=[zone, eve["alert"]["severity"], seconds_of(eve)])

    @app.agent(by_zone)
    async def count(stream):
        async for zone, severity, _ in stream:
            counts[f"{zone}/{severity}"] += 1


if __name__ == "__main__":
    app.main()
