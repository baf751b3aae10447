"""The second agent: reports in; forecasts, alerts and checkpoints out."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

import structlog

from stream_app.engine import Engine, make_forecaster
from stream_app.seal.closer import Outlook
from stream_app.seal.rows import SENSORS_SHARD
from stream_app.seal.shard import Published, Shard
from stream_app.settings import Settings
from stream_app.worker.faust_app import App
from stream_app.worker.fetches import Fetch
from stream_app.worker.metrics import Metrics
from stream_app.worker.position import continues
from stream_app.worker.publisher import Outgoing, Publisher

log = structlog.get_logger()
CHECKPOINT_GAP_S = 10
ROWS_AT_ONCE = 64
TURN_S = 0.2
"""How long the model's thread works before what it has made is delivered."""

Result = TypeVar("Result")


class ForecastAgent:
    def __init__(
        self, settings: Settings, shards: int, app: App, publisher: Publisher, metrics: Metrics
    ) -> None:
        self._settings, self._count, self._app = settings, shards, app
        self._publisher, self._metrics = publisher, metrics
        self._forecaster = make_forecaster(settings)
        # One thread, so that the event loop keeps folding and answering while thousands of zones step.
        self._thread = ThreadPoolExecutor(1, "forecast")
        self._shards: dict[int, Shard] = {}
        self._recovered: dict[int, dict[bytes, bytes]] = {}
        self._checkpointed_at: dict[int, float] = {}
        self._delivering = asyncio.Lock()
        self._is_stopping = False
        self._failure: BaseException | None = None
        self.outlook: Outlook | None = None
        """Of the shard that has closed the least, so that no event is called late too soon."""

    @property
    def zones(self) -> int:
        return sum(shard.zones for shard in list(self._shards.values()))

    def assign(self, rows: dict[int, dict[bytes, bytes]]) -> None:
        """A shard that stays keeps its state, which follows from the totals topic whoever else read it."""
        self._shards = {number: shard for number, shard in self._shards.items() if number in rows}
        self._recovered = {n: self._recovered.get(n, rows[n]) for n in rows if n not in self._shards}
        self._metrics.forget_partitions()
        self._look_out()

    async def handle(self, fetch: Fetch) -> None:
        number = fetch.partition.partition
        shard = self._shards.get(number) or await self._restore(number)
        if shard is None or not await continues(self._app.client(), fetch, shard.position):
            return
        steps, is_done = self._steps(shard, fetch), not fetch.batches
        while not is_done and self._shards.get(number) is shard and not self._is_stopping:
            async with self._stepping():
                records, is_done = await self._run(lambda: _take_turn(steps))
                await self._publisher.deliver(self._publisher.outgoing(records))
            self._metrics.note_published(records)
            self._look_out()
            await self._checkpoint_some(number, shard)
        if is_done:
            shard.position = fetch.end
            await self._checkpoint_some(number, shard)
            self._metrics.note_position(fetch)
            self._metrics.note_shard(number, shard)

    async def checkpoint_all(self, patience_s: float) -> None:
        """Save what there is time for. The next owner replays the rest."""
        deadline = time.monotonic() + patience_s
        for number, shard in list(self._shards.items()):
            while time.monotonic() < deadline and await self._checkpoint(number, shard, ROWS_AT_ONCE, 0):
                pass

    async def hand_over(self, patience_s: float) -> None:
        self._is_stopping = True
        await self.checkpoint_all(patience_s)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _steps(self, shard: Shard, fetch: Fetch) -> Iterator[list[Published]]:
        for records, _ in fetch.slices(shard.position):
            for value, offset, stamp in zip(*records, strict=True):
                yield from shard.apply(int(offset), value or b"", float(stamp))

    async def _restore(self, number: int) -> Shard | None:
        rows = self._recovered.get(number)
        if rows is None:
            return None
        engine = Engine(self._settings, self._forecaster, watch_sensors=number == SENSORS_SHARD)
        shard = await self._run(lambda: Shard(number, self._count, self._settings, engine, rows))
        if self._recovered.get(number) is not rows:  # revoked meanwhile
            return None
        self._shards[number] = shard
        del self._recovered[number]
        log.info("Took over a shard", shard=number, zones=shard.zones)
        self._look_out()
        return shard

    def _look_out(self) -> None:
        outlooks = (shard.closer.outlook for shard in self._shards.values())
        self.outlook = min(outlooks, key=lambda outlook: outlook.closed, default=None)

    async def _checkpoint_some(self, number: int, shard: Shard) -> None:
        """A few rows each second, so that the traffic is even and bounded however many zones there are."""
        now = time.monotonic()
        elapsed_s = now - self._checkpointed_at.setdefault(number, now)
        allowed = int(elapsed_s * self._settings.worker.checkpoints_per_s / max(1, len(self._shards)))
        if allowed and elapsed_s >= 0.9:
            self._checkpointed_at[number] = now
            await self._checkpoint(number, shard, min(allowed, ROWS_AT_ONCE), CHECKPOINT_GAP_S)

    async def _checkpoint(self, number: int, shard: Shard, limit: int, min_age_s: float) -> bool:
        async with self._stepping():
            changes = await self._run(lambda: shard.checkpoint(time.time(), limit, min_age_s))
            if changes:
                topic = self._settings.state_topic
                offsets = await self._publisher.deliver(
                    [Outgoing(topic, value, key, number) for key, value in changes]
                )
                self._app.note_written(number, offsets[-1])
                self._metrics.note_checkpoint(changes)
        return bool(changes)

    @asynccontextmanager
    async def _stepping(self) -> AsyncIterator[None]:
        """Keeps a row from being written unless the records that its state has produced are delivered."""
        async with self._delivering:
            if self._failure:
                raise self._failure
            try:
                yield
            except BaseException as failure:
                self._failure = failure
                raise

    async def _run(self, work: Callable[[], Result]) -> Result:
        result = await asyncio.get_running_loop().run_in_executor(self._thread, work)
        self._app.pulse.beat("forecast")
        return result


def _take_turn(steps: Iterator[list[Published]]) -> tuple[list[Published], bool]:
    """Some records, and whether they are the last."""
    deadline, records = time.monotonic() + TURN_S, []
    for step in steps:
        records += step
        if time.monotonic() > deadline:
            return records, False
    return records, True
