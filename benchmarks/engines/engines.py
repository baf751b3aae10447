"""How each engine is installed, started and read."""

import json
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from aiokafka import ConsumerRecord

from benchmarks.engines.events import PARTITIONS, PREFIXES, WINDOW_S
from stream_app.local.downloads import cache_dir, find_java

PEERS = Path(__file__).parent / "peers"
ANY_SEVERITY = 0

Results = dict[tuple[str, int, int], int]


@dataclass
class Job:
    """What a peer is told, as a JSON file."""

    name: str
    broker: str
    source: str
    directory: str
    keyed: bool
    grace_s: int = 3600
    """After a shuffle a backlog is far out of order, and a peer drops what is later than its grace."""
    window_s: int = WINDOW_S
    partitions: int = PARTITIONS
    prefixes: dict[str, str] = field(default_factory=lambda: PREFIXES)

    def save(self) -> Path:
        path = Path(self.directory) / "job.json"
        path.write_text(json.dumps(asdict(self)))
        return path


class Engine(ABC):
    title: str
    sizes: tuple[int, int]
    """Events in the small and the large input."""
    emits_after_grace = False
    """It writes only final counts, so it needs closing events beyond the grace."""
    tells_severities = True

    def install(self) -> None:
        return

    @abstractmethod
    def command(self, job: Job) -> list[str | Path]: ...

    def topics_to_create(self, job: Job) -> list[str]:
        return []

    def output_topic(self, job: Job) -> str:
        return f"{job.name}-counts"

    def results(self, record: ConsumerRecord) -> Results:
        row = json.loads(record.value)
        return {(row["zone"], row["start"], level): count for level, count in enumerate(row["counts"], 1)}


class PythonPeer(Engine):
    environment = cache_dir() / "benchmark-peers" / "python"
    python = environment / "bin" / "python"

    def install(self) -> None:
        _run("uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, self.environment)
        _run("uv", "pip", "install", "--quiet", "--python", self.python, "-r", PEERS / "requirements.txt")


class Faust(PythonPeer):
    title = "Faust 0.15"
    sizes = (10_000, 110_000)

    def command(self, job: Job) -> list[str | Path]:
        # Without a level, Faust makes a debug record for each message and then drops it.
        options = ["worker", "--loglevel", "warn"]
        return ["env", f"JOB={job.save()}", self.python, PEERS / "faust_job.py", "-L", "uvloop", *options]

    def topics_to_create(self, job: Job) -> list[str]:
        """Faust can join its group before the broker lists a topic that it has just made, and never read it."""
        return [f"{job.name}-by-zone"]

    def output_topic(self, job: Job) -> str:
        """The table's changelog already holds every count, so Faust is spared a second output."""
        return f"{job.name}-counts-changelog"

    def results(self, record: ConsumerRecord) -> Results:
        key, (start, _) = json.loads(record.key)
        zone, severity = key.split("/")
        return {(zone, int(start), int(severity)): json.loads(record.value)}


class Quix(PythonPeer):
    title = "Quix Streams 3.28"
    sizes = (100_000, 700_000)
    emits_after_grace = True

    def command(self, job: Job) -> list[str | Path]:
        return [self.python, PEERS / "quix_job.py", job.save()]


class KafkaStreams(Engine):
    title = "Kafka Streams 4.3"
    sizes = (1_500_000, 6_000_000)
    build = cache_dir() / "benchmark-peers" / "kafka-streams"

    def install(self) -> None:
        _run(
            "mvn", "--quiet", "--batch-mode", "-f", PEERS / "kafka-streams", f"-Dout={self.build}", "package"
        )

    def command(self, job: Job) -> list[str | Path]:
        # The throughput collector, and a heap that never has to grow.
        java = ["-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        return [find_java(), *java, "-cp", f"{self.build}/classes:{self.build}/lib/*", "CountJob", job.save()]


class Sitcast(Engine):
    title = "Sitcast"
    sizes = (1_500_000, 7_500_000)
    tells_severities = False

    def command(self, job: Job) -> list[str | Path]:
        config = Path(job.directory) / "sitcast.toml"
        lines = [
            f'name = "{job.name}"',
            f'kafka.brokers = ["{job.broker}"]',
            f'topics.sources = ["{job.source}"]',
        ]
        lines += [f'zones.{zone}.networks = ["{prefix}.0/24"]' for prefix, zone in job.prefixes.items()]
        config.write_text("\n".join(lines))
        return [sys.executable, "-m", "stream_app", "worker", "--config", config]

    def output_topic(self, job: Job) -> str:
        return f"{job.name}.forecasts"

    def results(self, record: ConsumerRecord) -> Results:
        row: dict[str, Any] = json.loads(record.value)
        start = int(datetime.fromisoformat(row["window_start"]).timestamp())
        return {} if row["zone"] == "all" else {(row["zone"], start, ANY_SEVERITY): row["events"]}


ENGINES = {"faust": Faust(), "quix": Quix(), "kafka-streams": KafkaStreams(), "sitcast": Sitcast()}


def _run(program: str, *arguments: str | Path) -> None:
    if not shutil.which(program):
        raise click.ClickException(f"Installing this peer needs `{program}`, which is not on the PATH.")
    if subprocess.run([program, *arguments], stdout=sys.stderr).returncode:
        raise click.ClickException(f"`{program}` could not install this peer; its own message is above.")
