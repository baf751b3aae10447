"""Delivers records to Kafka, and returns only once the broker has them all."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import structlog
from aiokafka import AIOKafkaProducer, errors

from stream_app.kafka.client import connection_options
from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.seal.shard import Published
from stream_app.settings import Settings

log = structlog.get_logger()
RETRY_S = 1
# After an outage aiokafka's sequence numbers can be spent; a new producer starts them afresh.
_CURED_BY_RECONNECTING = (errors.KafkaTimeoutError, errors.OutOfOrderSequenceNumber, errors.ProducerClosed)


class Outgoing(NamedTuple):
    topic: str
    value: bytes | None
    key: bytes | None = None
    partition: int | None = None


class Publisher:
    """Outlasts a broker outage by sending again; every record that Sitcast writes is safe to repeat."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()
        self._topics = {
            ForecastRecord: settings.forecasts_topic,
            AlertRecord: settings.alerts_topic,
            RejectedRecord: settings.rejected_topic,
        }

    def outgoing(self, records: Iterable[Published]) -> list[Outgoing]:
        return [
            Outgoing(
                self._topics[type(record)],
                msgspec.json.encode(record),
                (record.topic if isinstance(record, RejectedRecord) else record.zone).encode(),
            )
            for record in records
        ]

    async def deliver(self, messages: Sequence[Outgoing]) -> list[int]:
        """Return each message's offset."""
        while True:
            producer = None
            try:
                producer = await self._connect()
                sent = [await producer.send(*message) for message in messages]
                return [(await delivery).offset for delivery in sent]
            except errors.KafkaError as error:
                if not (error.retriable or isinstance(error, _CURED_BY_RECONNECTING)):
                    raise
                log.warning("Kafka did not take the records; trying again", error=repr(error))
                if producer is self._producer:
                    await self.close()
                await asyncio.sleep(RETRY_S)

    async def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(TimeoutError, errors.KafkaError):
                await asyncio.wait_for(producer.stop(), RETRY_S)

    async def _connect(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                self._producer = AIOKafkaProducer(
                    **connection_options(self._settings),
                    enable_idempotence=True,
                    max_batch_size=256 * 1024,
                    retry_backoff_ms=250,
                )
                try:
                    await self._producer.start()
                except errors.KafkaError:
                    await self.close()
                    raise
            return self._producer
