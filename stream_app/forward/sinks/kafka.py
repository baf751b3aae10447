"""Another Kafka topic, on the deployment's cluster or another."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack

from aiokafka import AIOKafkaProducer, errors

from stream_app.errors import UserError
from stream_app.forward.formats import render
from stream_app.forward.sinks.base import Change, Refused, Sink, Unavailable, Verdict
from stream_app.forward.topics import ledger_topic, parked_topic
from stream_app.kafka.client import admin, connection_options, producer
from stream_app.kafka.topics import ensure_topics, partition_counts, topic_configs
from stream_app.settings import Settings
from stream_app.settings.sinks import KafkaSinkSettings


class Kafka(Sink[KafkaSinkSettings]):
    def __init__(self, options: KafkaSinkSettings, settings: Settings) -> None:
        super().__init__(options, settings)
        self._cluster = settings.model_copy(update={"kafka": options.kafka or settings.kafka})
        own_topics = [*topic_configs(settings), ledger_topic(settings), parked_topic(settings)]
        if self._cluster.kafka.brokers == settings.kafka.brokers and options.topic in own_topics:
            raise UserError(f"Sitcast itself uses the topic {options.topic}; give the sink its own")
        connection_options(self._cluster)  # Finds a missing secret now rather than at the first alert.
        self._connection = AsyncExitStack()
        self._producer: AIOKafkaProducer | None = None

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        try:
            client = await self._connected()
            sending = [
                await client.send(self.options.topic, render(alert, self.options.format), alert.zone.encode())
                for alert, *_ in changes
            ]
            await asyncio.gather(*sending)
        except (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError):
            raise Refused("it is larger than the topic allows") from None
        except errors.KafkaError as error:
            raise Unavailable(str(error)) from None
        return [None] * len(changes)

    async def probe(self) -> str:
        async with admin(self._cluster) as client:
            exists = self.options.topic in await partition_counts(client)
        return f"the topic {self.options.topic} " + ("exists" if exists else "will be created")

    async def close(self) -> None:
        await self._connection.aclose()

    async def _connected(self) -> AIOKafkaProducer:
        if self._producer is None:
            await ensure_topics(self._cluster, only=[self.options.topic])
            self._producer = await self._connection.enter_async_context(producer(self._cluster))
        return self._producer
