"""Reads topics without a consumer group, so that no other reader notices."""

import heapq
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from stream_app.errors import UserError
from stream_app.kafka.client import admin, consumer
from stream_app.kafka.topics import partition_counts
from stream_app.settings import Settings

Offsets = dict[TopicPartition, int]
FETCH_BYTES = 4 * 2**20
STALL_LIMIT_S = 60


async def read_range(
    settings: Settings, topics: Iterable[str], since: float | None = None, until: float | None = None
) -> AsyncIterator[list[ConsumerRecord]]:
    """Yield the records up to the present end, one partition's in each list.

    Only those with a Kafka timestamp from `since` and before `until`, in epoch seconds, are yielded.
    """
    since_ms = -float("inf") if since is None else since * 1000
    until_ms = float("inf") if until is None else until * 1000
    async with open_topics(settings, topics) as (reader, starts, ends):
        if since is not None:
            starts = await offsets_at(reader, since, ends)
        async for records in read_between(reader, starts, ends):
            # Producers' timestamps need not rise with the offset, so `until` gives no place to stop.
            if since is not None or until is not None:
                records = [record for record in records if since_ms <= record.timestamp < until_ms]
            if records:
                yield records


@asynccontextmanager
async def open_topics(
    settings: Settings, topics: Iterable[str], fetch_bytes: int = FETCH_BYTES
) -> AsyncIterator[tuple[AIOKafkaConsumer, Offsets, Offsets]]:
    """A reader of all partitions of `topics`, which must exist, with their first and end offsets."""
    partitions = await _find_partitions(settings, topics)
    async with consumer(settings, max_partition_fetch_bytes=fetch_bytes, fetch_max_wait_ms=100) as reader:
        reader.assign(partitions)
        yield reader, await reader.beginning_offsets(partitions), await reader.end_offsets(partitions)


async def _find_partitions(settings: Settings, topics: Iterable[str]) -> list[TopicPartition]:
    async with admin(settings) as client:
        counts = await partition_counts(client)
    names = list(topics)
    if missing := [name for name in names if name not in counts]:
        raise UserError(
            f"Kafka has no topic {', '.join(missing)}, or hides it from this user. Check `name` and [topics] "
            "in the settings; `sitcast worker` creates the topics when it first starts."
        )
    return [TopicPartition(name, number) for name in names for number in range(counts[name])]


def offsets_before(ends: Offsets, count: int, firsts: Offsets) -> Offsets:
    """For each partition, the offset `count` before its end, or its first."""
    return {partition: max(firsts[partition], end - count) for partition, end in ends.items()}


async def offsets_at(reader: AIOKafkaConsumer, time_s: float, ends: Offsets) -> Offsets:
    """For each partition, the first offset stamped at or after `time_s`, else its end."""
    found = await reader.offsets_for_times(dict.fromkeys(ends, max(0, int(time_s * 1000))))
    return ends | {partition: first.offset for partition, first in found.items() if first}


async def read_between(
    reader: AIOKafkaConsumer, starts: Offsets, ends: Offsets
) -> AsyncIterator[list[ConsumerRecord]]:
    """Yield the records from `starts` up to `ends`, where the reader is left; partitions take turns."""
    unread = deque(_seek(reader, starts, ends))
    while unread:
        partition = unread.popleft()
        if records := await _next_records(reader, partition, ends[partition]):
            unread.append(partition)
            yield records


async def read_merged(
    reader: AIOKafkaConsumer, starts: Offsets, ends: Offsets
) -> AsyncIterator[ConsumerRecord]:
    """As `read_between`, but one record at a time, with the partitions merged by timestamp."""
    heads: list[tuple[int, TopicPartition, deque[ConsumerRecord]]] = []

    async def line_up(partition: TopicPartition, queue: deque[ConsumerRecord]) -> None:
        if queue := queue or deque(await _next_records(reader, partition, ends[partition])):
            heapq.heappush(heads, (queue[0].timestamp, partition, queue))

    for partition in _seek(reader, starts, ends):
        await line_up(partition, deque())
    while heads:
        _, partition, queue = heapq.heappop(heads)
        yield queue.popleft()
        await line_up(partition, queue)


def _seek(reader: AIOKafkaConsumer, starts: Offsets, ends: Offsets) -> list[TopicPartition]:
    """Move to `starts`, and list the partitions that have something to read."""
    for partition, start in starts.items():
        reader.seek(partition, min(start, ends[partition]))
    return [partition for partition, start in starts.items() if start < ends[partition]]


async def _next_records(
    reader: AIOKafkaConsumer, partition: TopicPartition, end: int
) -> list[ConsumerRecord]:
    """The partition's next records before `end`, or none once it is there."""
    deadline = time.monotonic() + STALL_LIMIT_S
    # By position, since transaction markers and compaction leave offsets that hold no record.
    while await reader.position(partition) < end:
        records: list[ConsumerRecord] = (await reader.getmany(partition, timeout_ms=50)).get(partition, [])
        if records and records[-1].offset >= end:
            reader.seek(partition, end)
            return [record for record in records if record.offset < end]
        if records:
            return records
        if time.monotonic() > deadline:
            raise UserError(f"Kafka sent nothing for {STALL_LIMIT_S} s. Check the brokers, then try again.")
    return []
