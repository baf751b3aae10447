"""Takes whole fetches out of aiokafka, without an object for each record. Uses its private names."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.consumer.fetcher import FetchResult

from stream_app.seal.segment import Records
from stream_app.worker.batches import Batch, committed_batches, keep_raw_bytes, slices
from stream_app.worker.log_end import LogEnd
from stream_app.worker.pulse import BROKER, Pulse

TICK_S = 1.0


class Membership(NamedTuple):
    """A worker's place in one generation of the group. The broker refuses commits from any other."""

    generation: int
    member_id: str

    @staticmethod
    def of(consumer: AIOKafkaConsumer) -> "Membership":
        return Membership(consumer._coordinator.generation, consumer._coordinator.member_id)


@dataclass(slots=True)
class Fetch:
    """A partition's records from `start` to `end`. One comes at least every `TICK_S`, even if empty.

    Faust can drop queued messages in a rebalance, so agents check that each fetch starts where the last ended.
    """

    partition: TopicPartition
    membership: Membership
    start: int
    end: int
    batches: list[Batch]
    idle_at: float | None
    """A clock time, if known, before which nothing was appended beyond `end`."""
    log_end: int | None

    def slices(self, start: int) -> Iterator[tuple[Records, int]]:
        """The records from `start` on, each slice with the offset that follows it. There is at least one."""
        return slices(self.batches, start, self.end)


class FetchCollector:
    """Lives in the consumer's thread."""

    def __init__(self, consumer: AIOKafkaConsumer, pulse: Pulse) -> None:
        self._consumer, self._fetcher, self._pulse = consumer, consumer._fetcher, pulse
        self._ends: defaultdict[TopicPartition, LogEnd] = defaultdict(LogEnd)
        self._handed_at: dict[TopicPartition, float] = {}
        keep_raw_bytes()
        self._request, self._fetcher._proc_fetch_request = (
            self._fetcher._proc_fetch_request,
            self._timed_request,
        )

    async def _timed_request(self, assignment: Any, node_id: int, request: Any) -> bool:
        # The clock is read before the broker is asked, so a lagging or stalled worker never looks idle.
        asked_at = time.time()
        states = {
            partition: assignment.state_value(partition)
            for topic, entries in request.topics
            for partition in (TopicPartition(topic, entry[0]) for entry in entries)
        }
        for state in states.values():
            state.timestamp = None
        has_records: bool = await self._request(assignment, node_id, request)
        for partition, state in states.items():
            if state.timestamp is not None:
                self._pulse.beat(BROKER)
                # The high watermark, not the stable offset: events behind an open transaction are still to come.
                self._ends[partition].answered(asked_at, state.highwater)
            elif assignment.active:
                self._ends[partition].failed(asked_at)
        return has_records

    def waiter(self) -> Any:
        """A future that is done when records have arrived."""
        return self._fetcher._create_fetch_waiter()

    def collect(self, wanted: Collection[TopicPartition]) -> list[Fetch]:
        subscriptions, membership = self._fetcher._subscriptions, Membership.of(self._consumer)
        if self._fetcher._closed:
            raise errors.ConsumerStoppedError()
        self._consumer._coordinator.check_errors()
        with subscriptions.fetch_context():
            if subscriptions.reassignment_in_progress or membership.generation < 0:
                return []
            assignment, now, fetches = subscriptions.subscription.assignment, time.monotonic(), []
            for partition in assignment.tps.intersection(wanted):
                state = assignment.state_value(partition)
                start = state.position if state.has_valid_position else None
                batches = self._take(partition, state)
                # A fetch of nothing but aborted batches and markers moves the position too.
                is_tick = now - self._handed_at.get(partition, 0) >= TICK_S
                if start is not None and (is_tick or state.position > start):
                    self._handed_at[partition] = now
                    idle_at = self._ends[partition].idle_at(state.position)
                    fetches.append(
                        Fetch(partition, membership, start, state.position, batches, idle_at, state.highwater)
                    )
            return fetches

    def _take(self, partition: TopicPartition, state: Any) -> list[Batch]:
        result = self._fetcher._records.pop(partition, None)
        if result is None:
            return []
        self._fetcher._notify(self._fetcher._wait_consume_future)
        if not isinstance(result, FetchResult):
            result.check_raise()
        if not result.check_assignment(partition):
            return []
        batches, end = committed_batches(result._partition_records)
        state.consumed_to(max(end, state.position))
        return batches
