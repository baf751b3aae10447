"""The latest records of the source topics, read as a worker would read them."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import numpy as np
from aiokafka import ConsumerRecord
from numpy.typing import NDArray

from stream_app.kafka.scan import offsets_at, offsets_before, open_topics, read_between
from stream_app.read.event import Rejection
from stream_app.read.reader import Reader
from stream_app.settings import Settings

LOG_APPEND_TIME = 1
EARLIER_S = 600
EARLIER_RECORDS = 50


@dataclass
class SensorSample:
    """The events of one sensor in one topic."""

    topic: str
    name: str | None
    lines: list[bytes | None]
    arrivals: NDArray[np.float64]
    times: NDArray[np.float64]

    @property
    def delays(self) -> NDArray[np.float64]:
        return self.arrivals - self.times


@dataclass
class TopicSample:
    topic: str
    lines: list[bytes | None] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    stamped_by_broker: bool = True

    def read(self, reader: Reader) -> tuple[list[SensorSample], list[Rejection]]:
        arrivals = np.array(self.arrivals)
        reading = reader.read(self.lines, arrivals)
        events = reading.events
        rows_by_sensor: dict[str | None, list[int]] = defaultdict(list)
        for row, name in enumerate(events.sensor):
            rows_by_sensor[name].append(row)
        sensors = []
        for name, rows in sorted(rows_by_sensor.items(), key=lambda item: item[0] or ""):
            places = events.line[rows]
            lines = [self.lines[place] for place in places]
            sensors.append(SensorSample(self.topic, name, lines, arrivals[places], events.time[rows]))
        return sensors, reading.rejected


async def take_samples(
    settings: Settings, topics: list[str], size: int
) -> tuple[list[TopicSample], list[TopicSample]]:
    """The last `size` records of each partition, and a few that arrived some minutes before the newest."""
    async with open_topics(settings, topics) as (reader, firsts, ends):
        latest = await _collect(topics, read_between(reader, offsets_before(ends, size, firsts), ends))
        newest = max((max(sample.arrivals, default=0) for sample in latest), default=0)
        starts = await offsets_at(reader, newest - EARLIER_S, ends)
        stops = {
            partition: min(ends[partition], start + EARLIER_RECORDS) for partition, start in starts.items()
        }
        return latest, await _collect(topics, read_between(reader, starts, stops))


async def _collect(topics: list[str], batches: AsyncIterator[list[ConsumerRecord]]) -> list[TopicSample]:
    samples = {topic: TopicSample(topic) for topic in topics}
    async for records in batches:
        sample, now = samples[records[0].topic], time.time()
        sample.lines += [record.value for record in records]
        # A producer's stamp can be absent, or come from a fast clock.
        sample.arrivals += [
            min(now, record.timestamp / 1000) if record.timestamp > 0 else now for record in records
        ]
        sample.stamped_by_broker &= records[0].timestamp_type == LOG_APPEND_TIME
    return list(samples.values())
