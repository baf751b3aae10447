"""Publishes log files to the source topics, merged by event time."""

import asyncio
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from stream_app.errors import UserError
from stream_app.kafka.client import ACL_ERRORS, producer
from stream_app.kafka.topics import ensure_topics
from stream_app.read.event import Kind
from stream_app.read.lines import distinct_files
from stream_app.read.merge import Merge, Timed
from stream_app.read.replay import Account, Replay
from stream_app.settings import Settings

# Partitions advance together, a round at a time; otherwise a worker would take the slower ones for quiet.
_ROUND_RECORDS = 12_000
PATIENCE_S = 60
_BATCH_BYTES = 512 * 1024
_FITTING_NAMES: dict[Kind, str] = {
    "firewall": r"fire|fw|iptables|flow|pfsense|opnsense|forti|panos",
    "ids": r"(?<![a-z])n?i[dp]s(?![a-z])|suricata|snort|zeek|wazuh|(?<![a-z])eve(?![a-z])|alert",
}


def topic_for(kind: Kind, sources: Sequence[str]) -> str:
    """The source topic whose name suits the kind, or else the first. Workers read any format from any."""
    return next((name for name in sources if re.search(_FITTING_NAMES[kind], name.lower())), sources[0])


async def send_files(paths: Sequence[Path], settings: Settings, topic: str | None = None) -> Account:
    """Nothing is sent until every file has been read, and all is acknowledged on return."""
    files, sources = distinct_files(paths), settings.topics.sources
    if topic and topic not in sources:
        raise UserError(
            f'No worker reads "{topic}". Add it to topics.sources, or use {" or ".join(sources)}.'
        )
    partitions = await ensure_topics(settings, sources)
    replay = Replay(settings, {kind: topic or topic_for(kind, sources) for kind in _FITTING_NAMES})
    with tempfile.TemporaryFile() as spill:
        merge = Merge(spill)
        for path in files:
            for records in replay.records(path):
                merge.add(records)
        async with producer(settings, max_batch_size=_BATCH_BYTES, enable_idempotence=True) as client:
            await _publish(client, merge.in_order(), partitions, replay.account.by_topic)
    return replay.account


async def _publish(
    client: AIOKafkaProducer, records: Iterator[Timed], partitions: dict[str, int], sent: Counter[str]
) -> None:
    try:
        while round_ := list(islice(records, _ROUND_RECORDS)):
            values = {topic: [value for _, to, value in round_ if to == topic] for topic in partitions}
            deliveries = asyncio.gather(
                *[
                    _to_partition(client, topic, (sent[topic] + turn) % count, values[topic][turn::count])
                    for topic, count in partitions.items()
                    for turn in range(min(count, len(values[topic])))
                ]
            )
            await asyncio.wait_for(deliveries, PATIENCE_S)  # the client itself would retry for ever
            sent.update({topic: len(delivered) for topic, delivered in values.items()})
    except ACL_ERRORS:
        raise
    except (KafkaError, TimeoutError) as error:
        raise UserError(
            f"Kafka stopped accepting records after {sent.total():,} were delivered: {error!r}. "
            "Check the broker. Sending the files again would count those twice."
        ) from None


async def _to_partition(client: AIOKafkaProducer, topic: str, partition: int, values: list[bytes]) -> None:
    batch = client.create_batch()
    for value in values:
        if batch.append(key=None, value=value, timestamp=None) is None:
            await (await client.send_batch(batch, topic, partition=partition))
            batch = client.create_batch()
            batch.append(key=None, value=value, timestamp=None)
    await (await client.send_batch(batch, topic, partition=partition))
