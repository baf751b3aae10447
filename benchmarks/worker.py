"""A real worker's latency, memory and scaling: python -m benchmarks.worker [latency|zones|memory|workers]."""

import asyncio
import os
import re
import tempfile
import time
import urllib.request
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from pathlib import Path

import click
import numpy as np
import orjson
import psutil
from aiokafka import AIOKafkaProducer

from benchmarks.engines.events import ALERT, CATEGORIES, LINE
from stream_app.kafka.client import consumer, producer
from stream_app.local.broker import Broker
from stream_app.local.process import Child
from stream_app.times import iso
from tests.support import Deployment
from tests.worker.live import seconds, start_worker

PARTITIONS = 4
ALERTS = [ALERT % (2_010_000 + n, n, CATEGORIES[n % 3 + 1], n % 3 + 1) for n in range(50)]


class Bench:
    def __init__(self, deployment: Deployment, zones: int, **variables: str) -> None:
        prefixes = [f"10.{number >> 8}.{number & 255}" for number in range(zones)]
        toml = "".join(f'[zones.z{i}]\nnetworks = ["{prefix}.0/24"]\n' for i, prefix in enumerate(prefixes))
        deployment.configure(toml, topics__sources=deployment.ids, **variables)
        deployment.create_topics()
        self.deployment, self.settings, self.sent = deployment, deployment.settings, 0
        self._targets = [f"{prefix}.{host}".encode() for host in range(1, 8) for prefix in prefixes]

    async def send(self, client: AIOKafkaProducer, at: float, events: int, sources: int) -> None:
        """Spread `events` over all partitions and zones, from a pool of so many source addresses."""
        second, microsecond = iso(int(at)).removesuffix("Z").encode(), int(at % 1 * 1e6)
        for partition in range(PARTITIONS):
            batch = client.create_batch()
            for n in range(self.sent, self.sent + events // PARTITIONS):
                source = b"%d.%d.%d.%d" % tuple((0x20000000 + n % sources).to_bytes(4))
                target = self._targets[n % len(self._targets)]
                line = LINE % (second, microsecond, n, source, 40000, target, 22 + n % 13, ALERTS[n % 47])
                batch.append(key=None, value=line, timestamp=None)
            self.sent += events // PARTITIONS
            await client.send_batch(batch, self.deployment.ids, partition=partition)

    async def delays(self, per_second: int, windows: int) -> list[list[float]]:
        """For each whole window under live load, the seconds from its falling due to each forecast's arrival."""
        arrivals = defaultdict(list)

        async def listen() -> None:
            async with consumer(self.settings) as reader:
                reader.subscribe([self.settings.forecasts_topic])
                async for record in reader:
                    due = seconds(orjson.loads(record.value)["window_end"]) + self.settings.grace_s
                    arrivals[due].append(time.time() - due)

        listening, tick_s = asyncio.create_task(listen()), 0.02
        async with producer(self.settings, max_batch_size=2**20 - 2**10) as client:
            started = time.time()
            for tick in range(int((windows + 3) * self.settings.window_s / tick_s)):
                await asyncio.sleep(started + tick * tick_s - time.time())
                await self.send(client, time.time(), int(per_second * tick_s), sources=5000)
        listening.cancel()
        await asyncio.wait([listening])
        return [arrivals[due] for due in sorted(arrivals)][1 : windows + 1]

    async def replay(self, running: list[Child], events: int, sources: int) -> AsyncIterator[None]:
        """Send history at 5,000 events a second of event time; yield as each million has been read."""
        async with producer(self.settings, max_batch_size=2**20 - 2**10, compression_type="lz4") as client:
            for second in range(events // 5000):
                await self.send(client, 1_767_225_600 + second, 5000, sources)
                if self.sent % 1_000_000 == 0:
                    await client.flush()
                    await asyncio.sleep(0.5)
                    while any(metric(worker, "lag_records") for worker in running):
                        await asyncio.sleep(0.2)
                    yield


def metric(worker: Child, name: str) -> float:
    port = re.findall(r'"port": (\d+)', worker.output())[0]
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as response:
        return sum(
            map(float, re.findall(rf"^sitcast_{name}\S* (\S+)", response.read().decode(), re.MULTILINE))
        )


def cpu_s(workers: list[Child]) -> float:
    return sum(sum(psutil.Process(worker.pid).cpu_times()[:2]) for worker in workers)


def memory_mib(worker: Child, field: str = "VmRSS") -> int:
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{worker.pid}/status").read_text())[0]) >> 10


async def latency(new: Callable[[], Deployment]) -> str:
    with closing(new()) as deployment:
        bench = Bench(deployment, 100, window="15s", grace="4s")
        worker = start_worker(deployment)
        used_s, started = cpu_s([worker]), time.time()
        delays = np.concatenate(await bench.delays(20_000, windows=20)) * 1000
        share = (cpu_s([worker]) - used_s) / (time.time() - started)
        return (
            f"100 zones, 20,000 events a second, {len(delays):,} forecasts: p50 {np.median(delays):.0f} ms, "
            f"p99 {np.quantile(delays, 0.99):.0f} ms, using {share:.0%} of a core"
        )


async def zones(new: Callable[[], Deployment]) -> str:
    with closing(new()) as deployment:
        bench = Bench(deployment, 10_000, window="30s", grace="1s")
        worker, started = start_worker(deployment), time.time()
        delays = await bench.delays(5000, windows=3)
        assert [len(window) for window in delays] == [10_001] * 3
        traffic = metric(worker, "checkpoint_bytes_total") / (time.time() - started) / 1e6
        return (
            f"10,000 zones: windows closed in {', '.join(f'{max(window):.1f}' for window in delays)} s; at most "
            f"{memory_mib(worker, 'VmHWM')} MiB; joined the group {worker.output().count('Worker ready')} time(s); "
            f"checkpoints {traffic:.1f} MB a second"
        )


async def memory(new: Callable[[], Deployment]) -> str:
    with closing(new()) as deployment:
        bench, worker = Bench(deployment, 20), start_worker(deployment)
        sizes = [memory_mib(worker) async for _ in bench.replay([worker], 20_000_000, sources=10**9)]
        return f"MiB after each million events from ever-new addresses: {sizes}"


async def workers(new: Callable[[], Deployment]) -> str:
    """On one backlog, from when all have joined until nearly all is read."""
    costs_us: dict[int, list[float]] = {1: [], 2: []}
    with closing(new()) as source:
        async for _ in Bench(source, 20).replay([], 16_000_000, sources=5000):
            os.sync()
        for count in [1, 2] * 3:
            with closing(new()) as deployment:
                deployment.ids = source.ids
                Bench(deployment, 20)
                running = [start_worker(deployment) for _ in range(count)]
                (began_s, before), (ended_s, after) = [await _lag_below(running, lag) for lag in (9e6, 1e6)]
                costs_us[count].append(1e6 * (ended_s - began_s) / (before - after))
    one, two = map(np.median, costs_us.values())
    return f"CPU for an event: one worker {one:.2f} µs, two {two:.2f} µs ({two / one - 1:+.0%})"


async def _lag_below(running: list[Child], records: float) -> tuple[float, float]:
    """The CPU used and the lag, once that is below `records`."""
    await asyncio.sleep(3)  # until every partition has been fetched
    while (lag := sum(metric(worker, "lag_records") for worker in running)) > records:
        await asyncio.sleep(0.5)
    return cpu_s(running), lag


MEASURES = {measure.__name__: measure for measure in (latency, zones, memory, workers)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
def main(names: tuple[str, ...]) -> None:
    """Run the named measures, or all, on a broker of their own."""
    with tempfile.TemporaryDirectory() as folder, Broker(Path(folder)) as broker:
        for name in names or MEASURES:
            click.echo(asyncio.run(MEASURES[name](lambda: Deployment(broker.address, Path(folder)))))


if __name__ == "__main__":
    main()
