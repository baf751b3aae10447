"""Turns Kafka's record batches into columns. Uses aiokafka's private names."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import aiokafka.conn
import aiokafka.consumer.fetcher
import google_crc32c
import numpy as np
from aiokafka import errors
from aiokafka.record.memory_records import MemoryRecords

from stream_app.seal.segment import Records

SLICE_RECORDS = 8192
"""Records are unpacked in slices of about this many, which bounds memory however well a batch compresses."""
_SAME_TIME_MS = 1000
# Places in a batch's header.
_LENGTH, _CHECKED_FROM, _COUNT = slice(8, 12), 21, slice(57, 61)


class Batch(NamedTuple):
    records: Any
    raw: memoryview


class _RawRecords:
    """A partition's share of a fetch, whose bytes stay within reach."""

    def __init__(self, data: bytes) -> None:
        parsed, self.unread = MemoryRecords(data), memoryview(data)
        self.has_next, self.next_batch, self.size_in_bytes = (
            parsed.has_next,
            parsed.next_batch,
            parsed.size_in_bytes,
        )


def keep_raw_bytes() -> None:
    """aiokafka's checksum runs in software, and takes longer than unpacking the records."""
    aiokafka.consumer.fetcher.MemoryRecords = _RawRecords
    aiokafka.conn.READER_LIMIT = 2**26  # or it pauses the socket after every read of a large fetch


def committed_batches(fetched: Any) -> tuple[list[Batch], int]:
    """The batches that hold committed records, and the offset after the last batch of any kind."""
    batches, end, source = [], 0, fetched._records
    fetched._records_iterator = None  # a cycle that would keep the whole buffer until a garbage collection
    while source.has_next():
        batch, size = source.next_batch(), _LENGTH.stop + int.from_bytes(source.unread[_LENGTH])
        raw, source.unread, end = source.unread[:size], source.unread[size:], batch.next_offset
        if batch.is_transactional:
            fetched._consume_aborted_up_to(batch.base_offset)
            if batch.is_control_batch and fetched._contains_abort_marker(batch):
                fetched._aborted_producers.discard(batch.producer_id)
            if batch.producer_id in fetched._aborted_producers:
                continue
        if not batch.is_control_batch:
            batches.append(Batch(batch, raw))
    return batches, end


def slices(batches: list[Batch], start: int, end: int) -> Iterator[tuple[Records, int]]:
    columns = _Columns()
    for batch, raw in batches:
        if len(columns.values) >= SLICE_RECORDS:
            yield columns.records_from(start), max(start, batch.base_offset)
            columns = _Columns()
        # It refuses a memoryview, and an array spares the copy.
        if google_crc32c.value(np.frombuffer(raw, np.uint8, offset=_CHECKED_FROM)) != batch.crc:
            raise errors.CorruptRecordException(
                f"The batch at offset {batch.base_offset} has a wrong checksum"
            )
        columns.add(batch, int.from_bytes(raw[_COUNT]))
    yield columns.records_from(start), end


class _Columns:
    def __init__(self) -> None:
        self.values: list[bytes | None] = []
        self._offsets: list[range | list[int]] = []
        self._stamps_ms: list[int] = []
        self._repeats: list[int] = []

    def add(self, batch: Any, count: int) -> None:
        span = range(batch.base_offset, batch.next_offset)
        has_one_time = batch.timestamp_type or batch.max_timestamp - batch.first_timestamp < _SAME_TIME_MS
        if has_one_time and count == len(span):  # compaction can leave gaps
            self.values += [record.value for record in batch]
            self._offsets.append(span)
            self._stamps_ms.append(batch.max_timestamp)
            self._repeats.append(count)
        elif records := list(batch):
            self.values += [record.value for record in records]
            self._offsets.append([record.offset for record in records])
            self._stamps_ms += [record.timestamp for record in records]
            self._repeats += [1] * len(records)

    def records_from(self, start: int) -> Records:
        parts = self._offsets
        if parts and parts[-1][-1] - parts[0][0] + 1 == len(self.values):
            offsets = np.arange(parts[0][0], parts[-1][-1] + 1)
        else:
            offsets = np.array([offset for part in parts for offset in part], np.int64)
        stamps = np.repeat(np.array(self._stamps_ms) / 1000, np.array(self._repeats, np.int64))
        records = Records(self.values, offsets, stamps)
        return records.split(start)[1] if parts and offsets[0] < start else records
