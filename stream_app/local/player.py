"""Simulated sensors: two days played quickly, then life in real time.

`python -m stream_app.local.player` plays to the broker in `$SITCAST_CONFIG`, for docker-compose.yml.
"""

import asyncio
import itertools
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

from aiokafka import AIOKafkaProducer

from stream_app.kafka.client import producer
from stream_app.kafka.scan import open_topics
from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings, load_settings
from stream_app.settings.loading import CONFIG_VARIABLE
from stream_app.simulate import Line, Simulation, simulate
from stream_app.times import DAY_S

DEFAULT_SPEED = 1200
STORY_SEED = 0
STORY_START = 1_767_571_200  # a Monday, at midnight UTC


def story(window_s: int) -> Simulation:
    """A calm day, then one with a campaign and a sudden attack, which ended a little while ago."""
    simulation = simulate(STORY_SEED, STORY_START, days=2)
    # Planned for one date and then moved, so that it is the same story at any hour.
    simulation.end = (time.time() // window_s - 1) * window_s
    simulation.start = simulation.end - 2 * DAY_S
    return simulation


async def play(
    settings: Settings, past: Simulation, speed: float, watched: Callable[[], Awaitable[object]]
) -> None:
    """Send the first day at once, the second at `speed` once `watched` returns, and go on for ever."""
    second_day = past.start + DAY_S
    async with producer(settings, linger_ms=20) as client:
        for is_calm, lines in itertools.groupby(past, key=lambda line: line.time < second_day):
            if not is_calm:
                await watched()
            await _send(client, lines, origin=second_day, due=time.time(), speed=speed)
        await _live(client, past.end)


async def _live(client: AIOKafkaProducer, start: float) -> None:
    for seed in itertools.count(STORY_SEED + 1):
        simulation = simulate(seed, start, days=3)
        await _send(client, simulation, origin=start, due=start, speed=1)
        start = simulation.end


async def _send(
    client: AIOKafkaProducer, lines: Iterable[Line], origin: float, due: float, speed: float
) -> None:
    """Send each line when its turn comes, given that the simulated time `origin` is `due` by the clock."""
    for line in lines:
        early_s = due + (line.time - origin) / speed - time.time()
        if early_s > 0.02:
            await asyncio.sleep(early_s)
        await client.send(line.topic, line.text.encode(), partition=0)


async def _play_or_resume(settings: Settings) -> None:
    await ensure_topics(settings, only=settings.topics.sources)
    async with open_topics(settings, settings.topics.sources) as (_, _, ends):
        has_played = any(ends.values())
    if has_played:  # the past would now be late
        async with producer(settings) as client:
            await _live(client, time.time())
    else:
        await play(settings, story(settings.window_s), DEFAULT_SPEED, watched=lambda: asyncio.sleep(0))


if __name__ == "__main__":
    asyncio.run(_play_or_resume(load_settings(Path(os.environ[CONFIG_VARIABLE]))))
