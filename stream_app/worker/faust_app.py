"""Fits Faust to Sitcast: whole fetches as messages, commits by hand, no web server. Uses its private names."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, cast

import faust
from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.transport.utils import DefaultSchedulingStrategy
from faust.types import TP, Message

from stream_app.kafka.client import connection_options, stop_consumer
from stream_app.settings import Settings
from stream_app.worker.fetches import Fetch, FetchCollector, Membership
from stream_app.worker.pulse import RECOVERY, Pulse

SESSION_TIMEOUT_S = 10
RETRY_S = 0.25
POLL_S = 0.25
HELD_BACK_POLL_S = 0.02
FETCH_BYTES = 4 * 2**20
"""Smaller fetches cost more for each event, and the buffers of larger ones go back to the system each time."""


class _BatchScheduler(DefaultSchedulingStrategy):
    """Each partition's entry is one `Fetch`, or for the changelog, its single records."""

    def iterate(self, records: Mapping[TP, list[Any]]) -> Iterator[tuple[TP, Any]]:
        return ((TP(*partition), entry) for partition, entries in records.items() for entry in entries)


class _PassThrough(faust.Schema):  # type: ignore[type-arg]
    def loads_key(self, app: Any, message: Message, **_: Any) -> Any:
        return None

    def loads_value(self, app: Any, message: Message, **_: Any) -> Any:
        return message.value


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    app: "App"

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **connection_options(self.app.settings),
            group_id=self.app.settings.name,
            partition_assignment_strategy=[self.app.assignor],
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            max_partition_fetch_bytes=FETCH_BYTES,
            fetch_max_bytes=FETCH_BYTES,
            fetch_max_wait_ms=200,
            session_timeout_ms=SESSION_TIMEOUT_S * 1000,
            heartbeat_interval_ms=1000,
            rebalance_timeout_ms=30_000,
            retry_backoff_ms=int(RETRY_S * 1000),
            metadata_max_age_ms=2000,  # so that an added partition is awaited before a window can close without it
        )

    async def on_start(self) -> None:
        await super().on_start()
        self._collector = FetchCollector(self._ensure_consumer(), self.app.pulse)

    async def on_thread_stop(self) -> None:
        consumer, self._consumer = self._consumer, None
        await super().on_thread_stop()
        if consumer:
            await stop_consumer(consumer)

    async def _fetch_records(self, consumer: AIOKafkaConsumer, wanted: Any, **_: Any) -> Any:  # type: ignore[override]
        if not (records := await self._ready(consumer, wanted)):
            with suppress(TimeoutError):
                is_held_back = not all(map(self.app.wants, set(wanted)))
                await asyncio.wait_for(self._collector.waiter(), HELD_BACK_POLL_S if is_held_back else POLL_S)
            records = await self._ready(consumer, wanted)
        return records

    async def _ready(self, consumer: AIOKafkaConsumer, wanted: set[TP]) -> dict[TP, list[Any]]:
        # Whatever is taken while the flow is stopped would be dropped, changelog rows included.
        if not self.consumer.flow_active or consumer._fetcher._subscriptions.reassignment_in_progress:
            return {}
        wanted = set(wanted)
        changelogs = {partition for partition in wanted if partition.topic == self.app.settings.state_topic}
        if changelogs:
            rows: dict[TP, list[Any]] = await consumer._fetcher.fetched_records(changelogs, max_records=64)
            if rows:
                self.app.pulse.beat(RECOVERY)
            return rows
        fetches = self._collector.collect({partition for partition in wanted if self.app.wants(partition)})
        return {fetch.partition: [fetch] for fetch in fetches}


class _Consumer(driver.Consumer):
    app: "App"

    def _new_consumer_thread(self) -> driver.AIOKafkaConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _getmany(self, active_partitions: Any, timeout: float) -> Any:
        await self.app.pause_between_fetches()
        return await super()._getmany(active_partitions, timeout)

    def _to_message(self, tp: TP, record: Any) -> Any:
        if not isinstance(record, Fetch):
            return super()._to_message(tp, record)
        # Faust drops a message whose offset is below the last one's, as it would be after a seek.
        message = Message(*tp, sys.maxsize, 0, 0, None, None, cast(bytes, record), None, 0, 0, tp)
        message.generation_id = record.membership.generation
        return message

    async def perform_seek(self) -> None:
        """The agents seek for themselves."""

    async def commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        return False

    async def verify_all_partitions_active(self) -> None:
        """The liveness probe covers this."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _ConsumerOnly(BootStrategy):
    enable_web = False
    enable_kafka_producer = False  # it only logs a failed delivery


class App(faust.App):
    """The hooks are set by the worker before it starts."""

    BootStrategy = _ConsumerOnly

    wants: Callable[[TP], bool]
    """Whether a partition may be fetched now. Called in the consumer's thread."""
    pause_between_fetches: Callable[[], Any]
    on_recovered: Callable[[dict[int, dict[bytes, bytes]]], None]
    """Gets the table's rows for each shard that this worker now owns; none for those that it has kept."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.pulse = settings, Pulse()
        super().__init__(
            settings.name,
            broker="kafka://",  # the consumer takes its connection from the settings
            store="memory://",
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_recovery_delay=0,
            stream_wait_empty=False,
            stream_buffer_maxsize=1024,
            web_enabled=False,
            ConsumerScheduler=_BatchScheduler,
        )
        changelog = self.topic(
            settings.state_topic, key_serializer="raw", value_serializer="raw", acks=False, allow_empty=True
        )
        self.checkpoints = self.Table("state", changelog_topic=changelog, recovery_buffer_size=64)

    def fetches_of(self, *topics: str) -> Any:
        """A channel whose values are `Fetch`es."""
        return self.topic(*topics, schema=_PassThrough(), acks=False)

    def _new_transport(self) -> Any:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """Nothing is kept on disk."""

    def on_rebalance_start(self) -> None:
        super().on_rebalance_start()
        self.pulse.expect(RECOVERY)

    def on_rebalance_end(self) -> None:
        super().on_rebalance_end()
        store, recovery = cast(Any, self.checkpoints.data), cast(Any, self.tables).recovery
        # The consumer's assignment may already be the next generation's, with shards that are not read yet.
        if recovery.signal_recovery_start.is_set() or recovery.need_recovery():
            return
        rows: dict[int, dict[bytes, bytes]] = {changelog.partition: {} for changelog in recovery.active_tps}
        for key, value in store.data.items():
            rows.get(store._key_partition[key], {})[key] = value
        # The shards hold the state from here on; a second copy would double the memory.
        store.data.clear()
        store._key_partition.clear()
        self.on_recovered(rows)

    def note_written(self, partition: int, offset: int) -> None:
        """Spare the next rebalance from reading back this worker's own rows."""
        offsets, changelog = self.tables.recovery.active_offsets, TP(self.settings.state_topic, partition)  # type: ignore[attr-defined]
        if changelog in offsets and not self.rebalancing:
            offsets[changelog] = offset

    def client(self) -> "GroupClient":
        return GroupClient(cast(_Consumer, self.consumer)._thread)


class GroupClient:
    """The group's consumer, safe to call from the main thread."""

    def __init__(self, thread: driver.AIOKafkaConsumerThread) -> None:
        self._loop, self._consumer = thread.thread_loop, thread._ensure_consumer()

    async def _call(self, request: Any, *arguments: Any) -> Any:
        # Faust's own way across has two workers, and one of them is always fetching.
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(request(*arguments), self._loop))

    def partition_counts(self, topics: list[str]) -> dict[str, int]:
        cluster = self._consumer._client.cluster
        return {topic: len(cluster.partitions_for_topic(topic) or ()) for topic in topics}

    async def committed(self, partitions: list[TopicPartition]) -> dict[TopicPartition, OffsetAndMetadata]:
        found = await self._call(self._consumer._coordinator.fetch_committed_offsets, partitions)
        return {partition: commit for partition, commit in found.items() if commit.offset >= 0}

    async def commit(self, fetch: Fetch, offset: int, metadata: str) -> bool:
        """False if the partition may have had another owner since `fetch`."""
        offsets = {fetch.partition: OffsetAndMetadata(offset, metadata)}
        return bool(await self._call(self._commit, fetch.membership, offsets))

    async def _commit(self, membership: Membership, offsets: Any) -> bool:
        # aiokafka's own commit retries under whichever generation is current, which would defeat the fence.
        coordinator = self._consumer._coordinator
        while True:
            await coordinator.ensure_coordinator_known()
            if Membership.of(self._consumer) != membership:
                return False
            try:
                await coordinator._do_commit_offsets(None, offsets)
            except (
                errors.UnknownMemberIdError,
                errors.IllegalGenerationError,
                errors.RebalanceInProgressError,
            ):
                return False
            except errors.KafkaError as error:
                if not error.retriable:
                    raise
                await asyncio.sleep(RETRY_S)
            else:
                return True

    async def bounds(self, partition: TopicPartition) -> tuple[int, int]:
        """The first offset that the broker still has, and the end."""
        first = await self._patiently(self._consumer.beginning_offsets, [partition])
        end = await self._patiently(self._consumer.end_offsets, [partition])
        return first[partition], end[partition]

    async def offset_at(self, partition: TopicPartition, time_ms: int) -> int:
        _, end = await self.bounds(partition)
        found = (await self._patiently(self._consumer.offsets_for_times, {partition: time_ms}))[partition]
        return min(end, found.offset) if found else end

    async def seek(self, partition: TopicPartition, offset: int) -> None:
        async def seek_if_assigned() -> None:
            if partition in self._consumer.assignment():
                self._consumer.seek(partition, offset)

        await self._call(seek_if_assigned)

    async def _patiently(self, request: Any, argument: Any) -> Any:
        while True:
            with suppress(errors.KafkaTimeoutError):
                return await self._call(request, argument)
