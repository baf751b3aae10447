"""Folds a time range of the source topics, with no consumer group and without writing to Kafka."""

import asyncio
import math
from collections.abc import AsyncIterator, Generator, Sequence
from functools import partial
from typing import Any

import numpy as np

from stream_app.backtest.ledger import LINES_PER_PART, Folded, Folder
from stream_app.fold.tally import FUTURE_LIMIT_S, check_times
from stream_app.kafka.scan import read_range
from stream_app.read.reader import Reader
from stream_app.settings import Settings


def fold_topics(
    settings: Settings, since: float | None, until: float | None
) -> Generator[Folded, None, None]:
    """Count the whole windows that overlap the range, by event time."""
    parts = _fold(settings, since, until)

    async def next_part() -> Folded | None:
        return await anext(parts, None)

    with asyncio.Runner() as runner:
        while part := runner.run(next_part()):
            yield part


async def _fold(settings: Settings, since: float | None, until: float | None) -> AsyncIterator[Folded]:
    window_s = settings.window_s
    start = -math.inf if since is None else since // window_s * window_s
    end = math.inf if until is None else math.ceil(until / window_s) * window_s
    reader, folder, held = Reader(settings), Folder(settings), 0
    # Kafka's stamp is at most FUTURE_LIMIT_S before the event, but can be any time after it.
    first_stamp = None if since is None else max(0, start - FUTURE_LIMIT_S)
    async for records in read_range(settings, settings.topics.sources, since=first_stamp):
        stamps = np.array([record.timestamp for record in records]) / 1000
        stamped_within = (start <= stamps) & (stamps < end)
        # A line with no usable time belongs to the range only if Kafka stamped it within the range.
        for belongs in (True, False):
            rows = np.flatnonzero(stamped_within == belongs)
            batch = [records[row] for row in rows.tolist()]
            if not batch:
                continue
            reading = reader.read([record.value for record in batch], stamps[rows])
            events = reading.events
            possible, impossible = check_times(events, stamps[rows][events.line])
            folder.count(events, possible & (start <= events.time) & (events.time < end))
            if belongs:
                folder.account(reading.ignored, reading.rejected + impossible, partial(_record, batch))
        held += len(records)
        if held >= LINES_PER_PART:
            yield folder.drain(held)
            held = 0
    yield folder.drain(held)


def _record(batch: Sequence[Any], row: int) -> tuple[str, bytes | None]:
    record = batch[row]
    return f"{record.topic} partition {record.partition} offset {record.offset}", record.value
