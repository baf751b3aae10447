"""Runs a courier for each sink until told to stop."""

import asyncio
import signal
from contextlib import AsyncExitStack, suppress
from typing import Any

from stream_app.errors import UserError
from stream_app.forward.courier import Courier
from stream_app.forward.membership import OneTakesAll
from stream_app.forward.sinks import make_sink
from stream_app.forward.sinks.base import Sink
from stream_app.forward.topics import ensure_forward_topics, group_of
from stream_app.kafka.client import consumer, producer
from stream_app.settings import Settings

STOP_PATIENCE_S = 5
# Compressed, so that an alert which fitted its own topic fits with a few fields around it.
PRODUCER_OPTIONS = {"compression_type": "gzip", "max_request_size": 2**24}
CONSUMER_OPTIONS = {
    "partition_assignment_strategy": [OneTakesAll],
    # A courier that works off a backlog or waits out a Retry-After must keep its sink, or two would send.
    "max_poll_interval_ms": 2**31 - 1,
    "rebalance_timeout_ms": 30_000,
}


async def forward(settings: Settings, names: list[str]) -> None:
    """Returns on SIGTERM or SIGINT, having committed the deliveries that were under way."""
    sinks = {name: _sink(name, settings) for name in names}
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    couriers: list[Courier] = []
    serving = asyncio.create_task(_serve(settings, sinks, couriers))
    serving.add_done_callback(lambda _: stop.set())
    await stop.wait()
    with suppress(TimeoutError):
        async with asyncio.timeout(STOP_PATIENCE_S):
            await asyncio.gather(*(courier.membership.stand_down() for courier in couriers))
    # A client that waits for a broker which is gone gives up when it is cancelled again.
    while serving.cancel():
        await asyncio.wait([serving], timeout=STOP_PATIENCE_S / 2)
    if not serving.cancelled():
        serving.result()


def _sink(name: str, settings: Settings) -> Sink[Any]:
    try:
        return make_sink(name, settings)
    except UserError as error:
        raise UserError(f"sinks.{name}: {error}") from None


async def _serve(settings: Settings, sinks: dict[str, Sink[Any]], couriers: list[Courier]) -> None:
    await ensure_forward_topics(settings)
    async with AsyncExitStack() as stack:
        writer = await stack.enter_async_context(producer(settings, **PRODUCER_OPTIONS))
        for name, sink in sinks.items():
            stack.push_async_callback(sink.close)
            reader = consumer(settings, group_id=group_of(name, settings), **CONSUMER_OPTIONS)
            couriers.append(Courier(name, sink, await stack.enter_async_context(reader), writer))
        async with asyncio.TaskGroup() as group:
            for courier in couriers:
                group.create_task(courier.run())
