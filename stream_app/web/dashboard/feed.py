"""Follows the output topics, without a group, through outages of the broker."""

import asyncio
import math
import time
from typing import NoReturn

import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from stream_app.errors import UserError
from stream_app.kafka.client import admin, consumer
from stream_app.kafka.scan import FETCH_BYTES, Offsets
from stream_app.kafka.topics import partition_counts
from stream_app.settings import Settings
from stream_app.web.dashboard.store import Store

log = structlog.get_logger()

CHECK_EVERY_S = 2
ANSWER_LIMIT_S = 10
RETRY_AFTER_S = 2
BATCH_RECORDS = 1000


class Feed:
    """Reads every alert that the topic retains, to find old open incidents, but only the latest forecasts."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._freshness = store.freshness
        self._takers = {settings.forecasts_topic: store.add_forecast, settings.alerts_topic: store.add_alert}
        self._positions: Offsets = {}
        self._backlog_ends: Offsets = {}

    async def follow(self) -> NoReturn:
        while True:
            try:
                async with (
                    admin(self._settings) as client,
                    consumer(self._settings, max_partition_fetch_bytes=FETCH_BYTES) as reader,
                ):
                    try:
                        await self._read(client, reader)
                    finally:
                        # Said at once, since closing a dead connection can take long.
                        self._freshness.broker_problem = "Kafka does not answer."
            except (UserError, KafkaError, OSError) as error:
                self._report(str(error) or f"Kafka did not answer within {ANSWER_LIMIT_S} s.")
            await asyncio.sleep(RETRY_AFTER_S)

    def _report(self, problem: str) -> None:
        if problem != self._freshness.broker_problem:
            log.warning("Cannot read from Kafka; trying again", problem=problem)
        self._freshness.broker_problem = problem

    async def _read(self, client: AIOKafkaAdminClient, reader: AIOKafkaConsumer) -> NoReturn:
        while True:
            # A consumer retries for ever in silence, so only a question shows that the broker is gone.
            async with asyncio.timeout(ANSWER_LIMIT_S):
                await self._follow_new_partitions(client, reader)
            if self._freshness.broker_problem is not None:
                log.info("Reading from Kafka again")
                self._freshness.broker_problem = None
            next_check = time.monotonic() + CHECK_EVERY_S
            while time.monotonic() < next_check:
                await self._take_batch(reader)

    async def _follow_new_partitions(self, client: AIOKafkaAdminClient, reader: AIOKafkaConsumer) -> None:
        counts = await partition_counts(client)
        partitions = [TopicPartition(name, n) for name in self._takers for n in range(counts.get(name, 0))]
        changed = set(partitions) != reader.assignment()
        if changed:
            reader.assign(partitions)
        ends = await reader.end_offsets(partitions) if partitions else {}
        if changed and partitions:
            self._positions = self._starts(await reader.beginning_offsets(partitions), ends)
            for partition, start in self._positions.items():
                reader.seek(partition, start)
        if changed or not partitions:
            self._backlog_ends = {part: end for part, end in ends.items() if self._positions[part] < end}
            self._freshness.loading = bool(self._backlog_ends)

    def _starts(self, firsts: Offsets, ends: Offsets) -> Offsets:
        """Where reading left off; but a forecast partition goes back no further than its share allows."""
        starts = firsts | {part: at for part, at in self._positions.items() if at <= ends.get(part, -1)}
        sizes = {p: ends[p] - firsts[p] for p in ends if p.topic == self._settings.forecasts_topic}
        share = self._settings.dashboard.backfill / max(sum(sizes.values()), 1)
        floors = firsts | {p: ends[p] - math.ceil(size * min(share, 1)) for p, size in sizes.items()}
        return {partition: max(start, floors[partition]) for partition, start in starts.items()}

    async def _take_batch(self, reader: AIOKafkaConsumer) -> None:
        if not reader.assignment():
            await asyncio.sleep(CHECK_EVERY_S)
            return
        for partition, records in (await reader.getmany(timeout_ms=500, max_records=BATCH_RECORDS)).items():
            take = self._takers[partition.topic]
            for record in records:
                take(record.value)
            self._positions[partition] = records[-1].offset + 1
        async with asyncio.timeout(ANSWER_LIMIT_S):
            ends = self._backlog_ends.items()
            self._backlog_ends = {part: end for part, end in ends if await reader.position(part) < end}
        self._freshness.loading = bool(self._backlog_ends)
        # With a backlog nothing above has to wait, and the web server would not get a turn.
        await asyncio.sleep(0)
