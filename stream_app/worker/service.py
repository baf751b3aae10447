"""One worker, from start to stop."""

import asyncio
import gc
import signal
import time
from collections.abc import AsyncIterable, Awaitable, Callable
from contextlib import suppress
from typing import Any

import structlog
from faust.types import TP

from stream_app.kafka.client import explained
from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings
from stream_app.worker.faust_app import App
from stream_app.worker.fetches import Fetch
from stream_app.worker.fold_agent import FoldAgent
from stream_app.worker.forecast_agent import ForecastAgent
from stream_app.worker.metrics import Metrics
from stream_app.worker.probes import serve_probes
from stream_app.worker.publisher import Publisher
from stream_app.worker.pulse import BROKER

log = structlog.get_logger()
HANDOVER_S = 3
READY_SILENCE_S = 15
QUEUED_FETCH_LIMIT = 4
PENDING_ZONE_WINDOWS = 200_000
"""Roughly how much one source may report ahead of the others before it has to wait for them."""
RELAXED_FETCH_GAP_S = 0.1
URGENT_FETCH_GAP_S = 0.005
CLOSING_S = 0.7


async def run_worker(settings: Settings) -> None:
    """Work until SIGINT or SIGTERM; raise whatever else stops the worker."""
    async with explained(settings):
        await Worker(settings, await ensure_topics(settings)).run()


class Worker:
    def __init__(self, settings: Settings, partitions: dict[str, int]) -> None:
        self._settings = settings
        self._app = app = App(settings)
        self._publisher, self._metrics = Publisher(settings), Metrics(settings.window_s)
        shards = partitions[settings.totals_topic]
        self._forecast = ForecastAgent(settings, shards, app, self._publisher, self._metrics)
        self._fold = FoldAgent(
            settings, partitions, self._publisher, self._metrics, lambda: self._forecast.outlook
        )
        self._ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._queues: dict[str, Any] = {}
        self._agents: dict[str, str] = {}
        self._has_backlog = False

        self._add_agent("fold", settings.topics.sources, lambda fetch: self._fold.handle(fetch, app.client()))
        self._add_agent("forecast", [settings.totals_topic], self._forecast.handle)
        app.wants, app.pause_between_fetches, app.on_recovered = self._wants, self._pause, self._on_recovered
        app.on_partitions_revoked.connect(self._on_revoked)

    async def run(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._end)
        # The fold makes few cycles and millions of objects, so the collector would only cost.
        gc.freeze()
        gc.set_threshold(100_000, 20, 20)
        probes = {"/ready": self._is_ready, "/live": self._app.pulse.is_live}
        async with serve_probes(self._settings.worker, self._metrics.registry, probes):
            faust = asyncio.create_task(self._run_faust())
            try:
                await self._ended
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._forecast.hand_over(HANDOVER_S), HANDOVER_S + 1)
            finally:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._app.stop(), HANDOVER_S)
                faust.cancel()
                await self._publisher.close()
                self._forecast.close()
        log.info("Stopped")

    async def _run_faust(self) -> None:
        try:
            await self._app.start()
            await self._app.wait_until_stopped()
            self._end(self._app.crash_reason)
        except Exception as error:
            self._end(error)

    def _end(self, error: BaseException | None = None) -> None:
        if not self._ended.done():
            self._ended.set_exception(error) if error else self._ended.set_result(None)

    def _add_agent(self, name: str, topics: list[str], handle: Callable[[Fetch], Awaitable[None]]) -> None:
        async def agent(stream: AsyncIterable[Fetch]) -> None:
            self._queues |= dict.fromkeys(topics, stream.channel.queue)  # type: ignore[attr-defined]
            async for fetch in stream:
                if self._ended.done():
                    continue
                self._has_backlog |= (fetch.log_end or 0) > fetch.end
                try:
                    await handle(fetch)
                except Exception as error:  # Faust would restart the agent and skip the fetch
                    self._end(error)
                fetch.batches.clear()  # Faust's event holds the fetch until the next garbage collection
                self._app.pulse.beat(name)

        self._agents |= dict.fromkeys(topics, name)
        self._app.agent(self._app.fetches_of(*topics), name=name)(agent)

    def _wants(self, partition: TP) -> bool:
        if self._fold.lead(partition) > max(16, PENDING_ZONE_WINDOWS // max(1, self._forecast.zones)):
            self._app.pulse.beat("fold")  # waiting for other sources is not a stall
            return False
        queue = self._queues.get(partition.topic)
        return queue is None or queue.qsize() < QUEUED_FETCH_LIMIT

    async def _pause(self) -> None:
        """Small fetches cost far more for each event, so let records gather unless a window is about to close."""
        window_s = self._settings.window_s
        until_close_s = -(time.time() - self._settings.grace_s) % window_s
        is_closing = until_close_s < 2 * RELAXED_FETCH_GAP_S or until_close_s > window_s - CLOSING_S
        has_backlog, self._has_backlog = self._has_backlog, False
        if not (has_backlog or self._app.rebalancing):
            await asyncio.sleep(URGENT_FETCH_GAP_S if is_closing else RELAXED_FETCH_GAP_S)

    def _on_recovered(self, rows: dict[int, dict[bytes, bytes]]) -> None:
        self._fold.forget()
        self._forecast.assign(rows)
        working = {
            self._agents[tp.topic] for tp in self._app.consumer.assignment() if tp.topic in self._agents
        }
        self._app.pulse.expect(*working, *([BROKER] if working else []))
        log.info("Worker ready", shards=sorted(rows))

    async def _on_revoked(self, *_: Any, **__: Any) -> None:
        if not self._ended.done():
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(self._forecast.checkpoint_all(1)), 2)

    def _is_ready(self) -> bool:
        has_joined = self._app.rebalancing_count > 0 and not self._app.rebalancing
        return has_joined and self._app.pulse.silence_s(BROKER) < READY_SILENCE_S and not self._ended.done()
