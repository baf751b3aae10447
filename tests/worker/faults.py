"""Breaks real workers and a real broker under load, then compares with an own count and an undisturbed run.

The long form: python -m tests.worker.faults --faults 50
"""

import argparse
import json
import os
import random
import shutil
import signal
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from aiokafka.admin import NewPartitions

from stream_app.kafka.client import admin
from stream_app.local.broker import Broker
from stream_app.worker.faust_app import SESSION_TIMEOUT_S
from tests.support import Deployment
from tests.support.deployment import finish
from tests.worker.live import forecasts_through, seconds, start_worker
from tests.worker.load import SKEWS_S, ZONES, Load

WINDOW_S, GRACE_S = 2, 3
FAULTS = ("grow", "kill_one", "stall", "add_partition", "stop_one", "restart_broker", "lose_disk", "kill_all")


class Trial:
    def __init__(self, broker, deployment, seed, per_second):
        self.broker, self.deployment, self.random = broker, deployment, random.Random(seed)
        zones = "".join(f'[zones.z{i}]\nnetworks = ["192.0.2.{16 * i}/28"]\n' for i in range(ZONES))
        deployment.configure(zones, window=f"{WINDOW_S}s", grace=f"{GRACE_S}s", worker__quiet_after="3s")
        self.load = Load(deployment, seed, per_second)
        for topic, partitions in self.load.partitions.items():
            deployment.create_topic(topic, partitions)
        self.workers, self.homes, self.faults = [], {}, []

    def run(self, faults):
        self._add_worker()
        self.load.start()
        self._await_progress()
        for fault in faults:
            time.sleep(self.random.uniform(0, WINDOW_S))
            getattr(self, fault)()
            self._await_progress()
        self.load.stop()
        self.end = time.time() + SKEWS_S["slightly-fast"]
        forecasts_through(self.deployment, self.end + WINDOW_S)
        assert all(worker.running for worker in self.workers)

    def grow(self):
        self._note("grow")
        self._grow_to(3)

    def kill_one(self):
        self._take("kill -9 of one").stop(patience_s=0)

    def stop_one(self):
        assert self._take("clean stop").stop() == 0

    def lose_disk(self):
        worker = self._take("disk lost")
        worker.stop(patience_s=0)
        shutil.rmtree(self.homes[worker])
        self._add_worker()

    def stall(self):
        worker = self._take("SIGSTOP")
        os.kill(worker.pid, signal.SIGSTOP)
        time.sleep(SESSION_TIMEOUT_S + self.random.uniform(1, 6))
        os.kill(worker.pid, signal.SIGCONT)
        self.workers.append(worker)

    def kill_all(self):
        self._note("kill -9 of all")
        while self.workers:
            self.workers.pop().stop(patience_s=0)
        self._add_worker()

    def restart_broker(self):
        with self.load.running:
            self._note("broker restart")
            self.random.choice([self.broker.stop, self.broker.kill])()
            self.broker.start()

    def add_partition(self):
        topic = self.random.choice(list(self.load.partitions))
        count = self.load.partitions[topic] + 1

        async def add():
            async with admin(self.deployment.settings) as client:
                await client.create_partitions({topic: NewPartitions(count)})

        self._note("partition added")
        finish(add())
        time.sleep(1)  # until the broker's own metadata has it
        self.load.partitions[topic] = count

    def verify(self):
        settings = self.deployment.settings
        assert self.deployment.read(settings.rejected_topic) == []
        live = _unique(self.deployment.read(settings.forecasts_topic))
        forecasts, alerts = self._undisturbed()
        assert len(forecasts) > 10 * ZONES
        for name, expected in forecasts.items():
            record = live[name]
            assert (record["events"], record["situation"]) == (expected["events"], expected["situation"]), (
                name
            )
            if record["zone"] != "all":
                assert (
                    record["events"]
                    == self.load.counts[record["zone"], seconds(record["window_start"]) // WINDOW_S]
                )
            for got, step in zip(record["forecast"], expected["forecast"], strict=True):
                assert all(abs(got[part] - step[part]) <= 0.01 for part in ("p10", "p50", "p90")), name
        assert alerts
        assert self._threats(_unique(self.deployment.read(settings.alerts_topic)).values()) == alerts
        return len(forecasts), len(alerts)

    def recovery_times(self):
        """By kind of fault: the seconds until every zone had published a window that fell due after it."""
        published = defaultdict(dict)
        for record in self.deployment.records(self.deployment.settings.forecasts_topic):
            due = seconds(json.loads(record.value)["window_end"]) + GRACE_S
            published[due].setdefault(record.key, record.timestamp / 1000)
        times = defaultdict(list)
        for name, at in self.faults:
            times[name].append(max(published[min(due for due in published if due > at + 1)].values()) - at)
        return times

    def _undisturbed(self):
        path, out = self.deployment.directory / "eve.json", self.deployment.directory / "out"
        path.write_text(
            "\n".join(line for line in self.load.lines if seconds(json.loads(line)["timestamp"]) < self._last)
        )
        assert self.deployment.run("backtest", path, "--out", out).returncode == 0
        forecasts, alerts = (
            map(json.loads, (out / name).read_text().splitlines())
            for name in ("forecasts.jsonl", "alerts.jsonl")
        )
        forecasts = {record["id"]: record for record in forecasts}
        self.end = max(seconds(record["window_end"]) for record in forecasts.values())
        return forecasts, self._threats(alerts)

    @property
    def _last(self):
        return self.end // WINDOW_S * WINDOW_S

    def _threats(self, alerts):
        return {
            a["id"] for a in alerts if not a["kind"].startswith("sensor_") and seconds(a["time"]) <= self.end
        }

    def _note(self, fault):
        self.faults.append((fault, time.time()))
        print(len(self.faults), fault, f"with {len(self.workers)} workers", flush=True)

    def _take(self, fault):
        self._grow_to(2)
        self._await_progress()
        self._note(fault)
        return self.workers.pop(self.random.randrange(len(self.workers)))

    def _grow_to(self, count):
        while len(self.workers) < count:
            self._add_worker()

    def _add_worker(self):
        home = tempfile.mkdtemp(dir=self.deployment.directory)
        self.deployment.env |= {"HOME": home, "TMPDIR": home, "XDG_CACHE_HOME": home}
        self.workers.append(start_worker(self.deployment))
        self.homes[self.workers[-1]] = home
        self.deployment.env |= dict.fromkeys(
            ("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(self.deployment.directory)
        )

    def _await_progress(self):
        forecasts_through(self.deployment, time.time() - GRACE_S + 1)
        assert all(worker.running for worker in self.workers)


def _unique(records):
    by_id = {}
    for record in records:
        assert by_id.setdefault(record["id"], record) == record, f"a repeat of {record['id']} differs"
    return by_id


def run_trial(directory, faults, seed, per_second):
    with Broker(directory / "broker") as broker, closing(Deployment(broker.address, directory)) as deployment:
        trial = Trial(broker, deployment, seed, per_second)
        trial.run(faults)
        return trial.verify(), len(trial.load.lines), trial.recovery_times()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--per-second", type=int, default=500)
    options = parser.parse_args()
    schedule = [FAULTS[i % len(FAULTS)] for i in range(options.faults)]
    random.Random(options.seed).shuffle(schedule)
    with tempfile.TemporaryDirectory() as folder:
        (windows, alerts), events, times = run_trial(Path(folder), schedule, options.seed, options.per_second)
    print(f"{events} events; {windows} forecast records and {alerts} alerts equal the undisturbed run's")
    for fault, waits in sorted(times.items()):
        print(f"{fault:16} {len(waits):3} times, resumed within {max(waits):.1f} s")
