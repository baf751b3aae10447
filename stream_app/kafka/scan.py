"""Reads topics without a consumer group, so that no other reader notices."""

import time
from collections.abc import AsyncIterator, Iterable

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
    partitions = await find_partitions(settings, topics)
    since_ms = -float("inf") if since is None else since * 1000
    until_ms = float("inf") if until is None else until * 1000
    async with consumer(settings, max_partition_fetch_bytes=FETCH_BYTES, fetch_max_wait_ms=100) as reader:
        reader.assign(partitions)
        ends = await reader.end_offsets(partitions)
        starts = await (reader.beginning_offsets(partitions) if since is None else offsets_at(reader, since))
        async for records in read_between(reader, starts, ends):
            # Producers' timestamps need not rise with the offset, so `until` gives no place to stop.
            if since is not None or until is not None:
                records = [record for record in records if since_ms <= record.timestamp < until_ms]
            if records:
                yield records


async def find_partitions(settings: Settings, topics: Iterable[str]) -> list[TopicPartition]:
    """All partitions of `topics`, each of which must exist."""
    async with admin(settings) as client:
        counts = await partition_counts(client)
    names = list(topics)
    if missing := [name for name in names if name not in counts]:
        raise UserError(
            f"Kafka has no topic {', '.join(missing)}, or hides it from this user. Check `name` and [topics] "
            "in the settings; `sitcast worker` creates the topics when it first starts."
        )
    return [TopicPartition(name, number) for name in names for number in range(counts[name])]


async def offsets_at(reader: AIOKafkaConsumer, time_s: float) -> Offsets:
    """For each assigned partition, the first offset stamped at or after `time_s`, else its end."""
    ends: Offsets = await reader.end_offsets(list(reader.assignment()))
    found = await reader.offsets_for_times(dict.fromkeys(ends, max(0, int(time_s * 1000))))
    return ends | {partition: first.offset for partition, first in found.items() if first}


async def read_between(
    reader: AIOKafkaConsumer, starts: Offsets, ends: Offsets
) -> AsyncIterator[list[ConsumerRecord]]:
    """Yield the records of assigned partitions from `starts` up to `ends`, where the reader is left."""
    unread = {partition for partition, start in starts.items() if start < ends[partition]}
    reader.pause(*(reader.assignment() - unread))
    for partition in unread:
        reader.seek(partition, starts[partition])
    progress_at = time.monotonic()
    while unread:
        for partition, records in (await reader.getmany(timeout_ms=200)).items():
            if records[-1].offset >= ends[partition]:
                records = [record for record in records if record.offset < ends[partition]]
            if records:
                yield records
            progress_at = time.monotonic()
        # By position, since transaction markers and compaction leave offsets that hold no record.
        finished = {partition for partition in unread if await reader.position(partition) >= ends[partition]}
        reader.pause(*finished)
        unread -= finished
        if time.monotonic() - progress_at > STALL_LIMIT_S:
            raise UserError(f"Kafka sent nothing for {STALL_LIMIT_S} s. Check the brokers, then try again.")
    for partition, end in ends.items():
        reader.seek(partition, end)
    reader.resume(*reader.assignment())
