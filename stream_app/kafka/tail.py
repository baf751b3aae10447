"""Follows an output topic, as `tail -f` follows a file."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import Any

import orjson
from aiokafka import AIOKafkaConsumer, ConsumerRecord

from stream_app.kafka.client import admin
from stream_app.kafka.scan import Offsets, offsets_at, offsets_before, open_topics, read_merged
from stream_app.kafka.topics import partition_counts
from stream_app.settings import Settings

log = logging.getLogger(__name__)

Record = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """Which records to show."""

    last: int | None = None
    """How many of those already there; by default, all."""
    since: float | None = None
    zones: tuple[str, ...] = ()
    follow: bool = True


async def tail(settings: Settings, topic: str, selection: Selection) -> AsyncGenerator[Record, None]:
    """Yield the topic's records in the order of publication. A follower waits for the topic to exist."""
    if selection.follow and await _had_to_wait(settings, topic):
        selection = Selection(zones=selection.zones)  # all that it holds is new
    async with open_topics(settings, [topic]) as (reader, starts, ends):
        if selection.since is not None:
            starts = await offsets_at(reader, selection.since, ends)
        if selection.last is None:
            async for record in _selected(read_merged(reader, starts, ends), selection):
                yield record
        else:
            for record in await _last(reader, starts, ends, selection, selection.last):
                yield record
        if selection.follow:
            async for record in _selected(reader, selection):
                yield record


async def _had_to_wait(settings: Settings, topic: str) -> bool:
    async with admin(settings) as client:
        if topic in await partition_counts(client):
            return False
        log.warning("Waiting for the topic %s, which `sitcast worker` creates.", topic)
        while topic not in await partition_counts(client):
            await asyncio.sleep(0.5)
    return True


async def _last(
    reader: AIOKafkaConsumer, firsts: Offsets, ends: Offsets, selection: Selection, count: int
) -> list[Record]:
    """Look back further and further until the last `count` selected records are certain."""
    span = count
    while True:
        starts = offsets_before(ends, span, firsts)
        found: deque[tuple[int, Record]] = deque(maxlen=count)
        # Before this time, some partition may hold selected records that were not read.
        complete_from, partial = 0, {part.partition for part in ends if starts[part] > firsts[part]}
        async for message in read_merged(reader, starts, ends):
            if message.partition in partial:
                partial.remove(message.partition)
                complete_from = max(complete_from, message.timestamp)
            if record := _decode(message, selection):
                found.append((message.timestamp, record))
        if (
            not count
            or starts == firsts
            or (len(found) == count and not partial and found[0][0] >= complete_from)
        ):
            return [record for _, record in found]
        span *= 8


async def _selected(messages: AsyncIterator[ConsumerRecord], selection: Selection) -> AsyncIterator[Record]:
    async for message in messages:
        if record := _decode(message, selection):
            yield record


def _decode(message: ConsumerRecord, selection: Selection) -> Record | None:
    try:
        record = orjson.loads(message.value)
    except orjson.JSONDecodeError:
        record = None
    if not isinstance(record, dict):
        log.warning(
            "Skipped offset %d of partition %d: not a JSON object.", message.offset, message.partition
        )
        return None
    return record if not selection.zones or record.get("zone") in selection.zones else None
