"""A steady, seeded stream of present-day events, with its own count of what it sent."""

import asyncio
import random
import threading
import time
from collections import Counter

from stream_app.kafka.client import producer
from tests.worker.live import eve

ZONES = 8
SKEWS_S = {"ids-1": 0, "ids-2": 0, "slightly-fast": 12, "very-fast": 1800}


class Load(threading.Thread):
    """The firewall topic gets plain records, stamped by each sensor's own clock; ids gets transactions."""

    def __init__(self, deployment, seed, per_second):
        super().__init__(daemon=True)
        self._deployment, self._random, self._batch = deployment, random.Random(seed), per_second // 20
        self.partitions = {deployment.firewall: 3, deployment.ids: 2}
        self.lines, self.counts = [], Counter()
        self.running, self.error = threading.Lock(), None
        self._stopping = False

    def run(self):
        try:
            asyncio.run(self._run())
        except Exception as error:
            self.error = error

    def stop(self):
        self._stopping = True
        self.join()
        assert self.error is None, self.error

    async def _run(self):
        settings = self._deployment.settings
        while not self._stopping:
            # New clients for each spell, so that a restarted broker or a new partition needs no care here.
            with self.running:
                async with (
                    producer(settings, enable_idempotence=True) as plain,
                    producer(settings, transactional_id=settings.name) as transactional,
                ):
                    partitions = dict(self.partitions)
                    for _ in range(20):
                        await self._send(plain, self._deployment.firewall, partitions, counted=True)
                        await transactional.begin_transaction()
                        commits = self._random.random() < 0.7
                        await self._send(transactional, self._deployment.ids, partitions, counted=commits)
                        await (
                            transactional.commit_transaction if commits else transactional.abort_transaction
                        )()
                        await asyncio.sleep(0.08)
            time.sleep(0.01)

    async def _send(self, client, topic, partitions, counted):
        deliveries, chance = [], self._random
        for _ in range(self._batch):
            sensor, zone = chance.choice(list(SKEWS_S)), chance.randrange(ZONES)
            at = round(time.time() + SKEWS_S[sensor], 3)
            # Each zone is attacked now and then, so that incidents open and resolve.
            severity = 1 if (at // 20 + zone) % 4 == 0 else 3
            line = eve(at, f"192.0.2.{zone * 16 + 1}", f"198.51.100.{chance.randrange(50)}", severity, sensor)
            partition = chance.randrange(partitions[topic])
            deliveries.append(await client.send(topic, line.encode(), None, partition, int(at * 1000)))
            if counted:
                self.lines.append(line)
                self.counts[f"z{zone}", at // self._deployment.settings.window_s] += 1
        await asyncio.gather(*deliveries)
