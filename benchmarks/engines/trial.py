"""One engine on one fresh input: feed it, wait for the right answer, and read its CPU time."""

import asyncio
import os
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import numpy as np
import psutil  # type: ignore[import-untyped]
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from benchmarks.engines.engines import ANY_SEVERITY, Engine, Job, Results
from benchmarks.engines.events import PARTITIONS, ZONES, Alerts, Counts, Second
from stream_app.kafka.client import admin, consumer, producer
from stream_app.kafka.topics import ensure_topics, partition_counts
from stream_app.local.process import Child
from stream_app.settings import Settings

PATIENCE_S = 240
BATCH_EVENTS = 1250
KEYS = [zone.encode() for zone in ZONES]


async def cpu_seconds(engine: Engine, broker: str, events: int, keyed: bool) -> float:
    """From the engine's start until its output equals the generator's count."""
    settings = Settings.model_validate({"kafka": {"brokers": [broker]}, "topics": {"partitions": PARTITIONS}})
    name = f"bench-{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as directory:
        job = Job(name, broker, f"{name}-eve", directory, keyed)
        await ensure_topics(settings, only=[job.source, *engine.topics_to_create(job)])
        alerts = Alerts()
        await _publish(settings, job, alerts.seconds(events))
        await _publish(settings, job, [alerts.closing()])
        os.sync()  # or the engine shares the machine with the writing of its input
        child = Child(engine.command(job), Path(directory) / "engine.log")
        try:
            if engine.emits_after_grace:
                # Any sooner, these would overtake part of the input in the shuffle and make it late.
                await _await_commit(settings, job, events, Watch(child))
                await _publish(settings, job, [alerts.closing(job.grace_s)])
            await _await_output(settings, engine, job, alerts.expected, Watch(child))
            return _cpu_seconds(child)
        finally:
            child.stop(patience_s=0)
            async with admin(settings) as client:
                await client.delete_topics(
                    [topic for topic in await partition_counts(client) if name in topic]
                )


class Watch:
    """Gives up on an engine that has ended or takes too long."""

    def __init__(self, child: Child) -> None:
        self._child = child
        self._deadline_s = time.monotonic() + PATIENCE_S

    async def pause(self, missing: str) -> None:
        if not self._child.running or time.monotonic() > self._deadline_s:
            raise click.ClickException(
                f"The engine's log ends:\n{self._child.output(30)}\n\nFailed: {missing}."
            )
        await asyncio.sleep(0.2)


async def _publish(settings: Settings, job: Job, seconds: Iterable[Second]) -> None:
    async with producer(settings, max_batch_size=2**20 - 2**10) as client:
        sent = []
        for lines, zones in seconds:
            partitions = (zones if job.keyed else np.arange(len(lines))) % PARTITIONS
            for partition in range(PARTITIONS):
                rows = np.flatnonzero(partitions == partition).tolist()
                records = [(KEYS[zones[row]] if job.keyed else None, lines[row]) for row in rows]
                for first in range(0, len(records), BATCH_EVENTS):
                    sent.append(
                        await _send(client, job.source, partition, records[first : first + BATCH_EVENTS])
                    )
        await asyncio.gather(*sent)


async def _send(
    client: AIOKafkaProducer, topic: str, partition: int, records: list[tuple[bytes | None, bytes]]
) -> Any:
    batch, now_ms = client.create_batch(), int(time.time() * 1000)
    for key, value in records:
        batch.append(key=key, value=value, timestamp=now_ms)
    return await client.send_batch(batch, topic, partition=partition)


async def _await_commit(settings: Settings, job: Job, events: int, watch: Watch) -> None:
    read = 0
    async with admin(settings) as client:
        while read < events:
            await watch.pause(f"it has committed {read:,} of {events:,} events")
            with suppress(KafkaError):  # A new broker has no coordinator yet.
                offsets = await client.list_consumer_group_offsets(job.name)
                read = sum(at.offset for partition, at in offsets.items() if partition.topic == job.source)


async def _await_output(settings: Settings, engine: Engine, job: Job, counts: Counts, watch: Watch) -> None:
    expected: Counts = Counter()
    for (zone, window, severity), count in counts.items():
        expected[zone, window, severity if engine.tells_severities else ANY_SEVERITY] += count
    topic = engine.output_topic(job)
    async with admin(settings) as client:
        while not (partitions := (await partition_counts(client)).get(topic, 0)):
            await watch.pause(f"there is no topic {topic}")
    found: Results = {}
    async with consumer(settings) as reader:
        reader.assign([TopicPartition(topic, number) for number in range(partitions)])
        while wrong := _differences(expected, found):
            await watch.pause(f"{len(wrong)} counts differ, such as {wrong[0]}")
            for records in (await reader.getmany(timeout_ms=200)).values():
                for record in records:
                    found |= engine.results(record)


def _differences(expected: Counts, found: Results) -> list[str]:
    """Up to the input's last window; the closing events lie beyond it."""
    last = max(window for _, window, _ in expected)
    keys = sorted(key for key in {*expected, *found} if key[1] <= last)
    return [
        f"{key}: {found.get(key, 0)} for {expected[key]}"
        for key in keys
        if found.get(key, 0) != expected[key]
    ]


def _cpu_seconds(child: Child) -> float:
    """User and system time of all its threads and processes, those that have ended included."""
    engine = psutil.Process(child.pid)
    return float(sum(sum(process.cpu_times()[:4]) for process in [engine, *engine.children(recursive=True)]))
