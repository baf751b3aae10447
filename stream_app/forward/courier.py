"""Takes the alerts topic to one sink, in a consumer group of that sink's own."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Any

import msgspec
import structlog
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from stream_app.errors import UserError
from stream_app.forward.ledger import Ledger, read_ledger
from stream_app.forward.membership import Membership
from stream_app.forward.parking import Parked, parked, read_alert
from stream_app.forward.sinks.base import Change, Sink, Unavailable, settle
from stream_app.forward.topics import ledger_topic, parked_topic
from stream_app.records import AlertRecord

FIRST_BACKOFF_S = 0.5
LONGEST_BACKOFF_S = 30
LONGEST_RETRY_AFTER_S = 3600
TIDY_EVERY_S = 3600


def backoff_s(failures: int, retry_after_s: float = 0) -> float:
    doubled = min(FIRST_BACKOFF_S * 2.0 ** min(failures - 1, 20), LONGEST_BACKOFF_S)
    return max(doubled * random.uniform(0.5, 1), min(retry_after_s, LONGEST_RETRY_AFTER_S))


class Courier:
    def __init__(
        self, name: str, sink: Sink[Any], consumer: AIOKafkaConsumer, producer: AIOKafkaProducer
    ) -> None:
        self._name = name
        self._sink = sink
        self._settings = sink.settings
        self._consumer = consumer
        self._producer = producer
        self._ledger = Ledger(name, sink.options)
        self._log = structlog.get_logger().bind(sink=name)
        self._failures = 0
        self._tidy_at_s = 0.0
        self.membership = Membership()

    async def run(self) -> None:
        """Deliver until cancelled. No failure of the sink or of Kafka ends it."""
        self._consumer.subscribe([self._settings.alerts_topic], listener=self.membership)
        while True:
            try:
                await self._turn()
            except (Unavailable, KafkaError, UserError) as error:
                self._failures += 1
                wait_s = backoff_s(
                    self._failures, error.retry_after_s if isinstance(error, Unavailable) else 0
                )
                self._log.warning(
                    "Cannot deliver; the alerts wait", reason=str(error), retry_in_s=round(wait_s, 1)
                )
                await asyncio.sleep(wait_s)

    async def _turn(self) -> None:
        fetched = await self._consumer.getmany(timeout_ms=1000, max_records=2000)
        async with self.membership.busy:
            try:
                if self.membership.active:
                    await self._work(fetched)
            finally:
                for partition, records in fetched.items():
                    if records and partition in self._consumer.assignment():
                        self._consumer.seek(partition, records[0].offset)

    async def _work(self, fetched: dict[TopicPartition, list[ConsumerRecord]]) -> None:
        """Takes from `fetched` what it has settled; the rest is read again."""
        if self.membership.is_new:
            await self._take_over()
        for partition, records in fetched.items():
            await self._deliver(partition, records)
        if self.membership.active:
            await self._sink.remind(self._ledger.open_alerts)
        if not fetched:
            self._failures = 0
        if time.time() > self._tidy_at_s:
            self._tidy_at_s = time.time() + TIDY_EVERY_S
            self._ledger.forget_old(time.time())

    async def _take_over(self) -> None:
        """Another forwarder may have served this sink until now."""
        self._ledger = await read_ledger(self._name, self._sink)
        self.membership.is_new = False
        self._log.info("Forwarding", open_incidents=len(self._ledger.open_alerts()))

    async def _deliver(self, partition: TopicPartition, records: list[ConsumerRecord]) -> None:
        """The order is what loses nothing: send, park what was refused, write the ledger, commit."""
        due = await self._due(records)
        while records and self.membership.active:
            if due:
                due = due[await self._send(due[: self._sink.batch_size]) :]
            await self._write(ledger_topic(self._settings), self._ledger.unsaved)
            self._ledger.unsaved.clear()
            offset = due[0][0].offset if due else records[-1].offset + 1
            await self._consumer.commit({partition: offset})
            records[:] = [record for record in records if record.offset >= offset]

    async def _due(self, records: list[ConsumerRecord]) -> list[tuple[ConsumerRecord, Change]]:
        readable: list[tuple[ConsumerRecord, AlertRecord]] = []
        unreadable = []
        for record in records:
            try:
                readable.append((record, read_alert(record.value)))
            except ValueError as error:
                unreadable.append(parked(self._name, f"not an alert record: {str(error)[:200]}", record))
        await self._park(unreadable)
        changes = self._ledger.plan(alert for _, alert in readable)
        return [(record, change) for (record, _), change in zip(readable, changes, strict=True) if change]

    async def _send(self, due: Sequence[tuple[ConsumerRecord, Change]]) -> int:
        """Returns how many are settled."""
        verdicts = await settle(self._sink, [change for _, change in due])
        settled = list(zip(due, verdicts, strict=False))
        await self._park(
            [parked(self._name, why, record, change.alert) for (record, change), why in settled if why]
        )
        for (_, change), _ in settled:
            self._ledger.note(change.alert)
        self._failures = 0
        if delivered := verdicts.count(None):
            self._log.info("Delivered", alerts=delivered)
        return len(verdicts)

    async def _park(self, refused: list[Parked]) -> None:
        topic = parked_topic(self._settings)
        await self._write(topic, {entry.key: msgspec.json.encode(entry) for entry in refused})
        for entry in refused:
            self._log.error("Parked", reason=entry.reason, id=entry.alert and entry.alert.id, topic=topic)

    async def _write(self, topic: str, values: dict[bytes, bytes | None]) -> None:
        await asyncio.gather(*[await self._producer.send(topic, value, key) for key, value in values.items()])
