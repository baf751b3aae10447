"""Apache Kafka as one KRaft node on loopback."""

import base64
import fcntl
import json
import os
import shutil
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from stream_app.errors import UserError
from stream_app.local.downloads import find_java, kafka_jars
from stream_app.local.process import LOOPBACK, Child, free_port

START_PATIENCE_S = 180
READY_MESSAGE = "Kafka Server started"

JAVA_OPTIONS = (
    "-Xms128m",
    "-Xmx768m",
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-XX:TieredStopAtLevel=1",  # the optimising compiler costs a short-lived broker more than it saves
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ssXXX",
)

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.dedupe.buffer.size": 16 * 2**20,
    "log.index.size.max.bytes": 2**20,
}


class Broker:
    """Keeps its data in `directory`, and can be stopped and started again on the same port.

    `listeners` adds ports by security protocol, such as `{"SSL": 9093}`; `properties` adds to or overrides
    the server's properties; `format_options` go to Kafka's storage tool, which can add SCRAM users.
    """

    def __init__(
        self,
        directory: Path,
        port: int = 0,
        properties: Mapping[str, object] = {},
        listeners: Mapping[str, int] = {},
        format_options: Sequence[str] = (),
    ) -> None:
        self.directory = directory.resolve()
        self.port = port or free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self._listeners = {"PLAINTEXT": self.port, **listeners}
        self._properties = properties
        self._format_options = format_options
        self._held = ExitStack()
        self.process: Child | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once the broker serves clients."""
        try:
            self._claim_port()
            self._claim_directory()
            java = self._java_command()
            properties = self._write_properties()
            if not (self.directory / "kafka-data" / "meta.properties").exists():
                self._format(java, properties)
            self._await_ready(self._launch([*java, "kafka.Kafka", properties]))
        except BaseException:
            self.kill()
            raise

    def stop(self, patience_s: float = 60) -> None:
        """Shut down in good order."""
        if self.process:
            self.process.stop(patience_s)
            self.process = None
        self._held.close()

    def kill(self) -> None:
        """End at once, as in a crash."""
        self.stop(patience_s=0)

    def wait(self) -> None:
        """Block while the broker runs. It never ends by itself without a fault."""
        if self.process:
            self.process.wait()
            raise self._failure("stopped", self.process)

    def _claim_port(self) -> None:
        try:
            free_port(self.port)
        except OSError as error:
            raise UserError(
                f"Cannot listen on {self.address}: {os.strerror(error.errno or 0)}. "
                "Stop what uses that port, or choose another with --port."
            ) from None

    def _claim_directory(self) -> None:
        if "," in str(self.directory):
            raise UserError(f"Kafka takes the comma in {self.directory} for a list. Choose another --dir.")
        try:
            self.directory.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock = self._held.enter_context((self.directory / "broker.lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another broker is using {self.directory}. Choose another --dir.") from None
        except OSError as error:
            raise UserError(f"Cannot use {self.directory}: {error.strerror}. Choose another --dir.") from None

    def _java_command(self) -> list[str]:
        # The compression libraries unpack themselves here, and a killed broker cannot tidy up.
        scratch = self.directory / "kafka-native-libraries"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        class_path = os.pathsep.join(map(str, kafka_jars()))
        return [str(find_java()), *JAVA_OPTIONS, f"-Djava.io.tmpdir={scratch}", "-cp", class_path]

    def _write_properties(self) -> str:
        controller = f"{LOOPBACK}:{free_port()}"
        listeners = ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in self._listeners.items())
        protocols = ",".join(f"{name}:{name}" for name in self._listeners)
        properties = {
            **ONE_NODE,
            "log.dirs": self.directory / "kafka-data",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "controller.quorum.voters": f"1@{controller}",
            **self._properties,
        }
        path = self.directory / "broker.properties"
        # Java reads this file as Latin-1, with the same escapes for other characters as JSON has.
        lines = (f"{key}={json.dumps(str(value))[1:-1]}\n" for key, value in properties.items())
        path.write_text("".join(lines))
        return str(path)

    def _format(self, java: list[str], properties: str) -> None:
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        options = [f"--cluster-id={cluster_id}", "--config", properties, *self._format_options]
        tool = self._launch([*java, "kafka.tools.StorageTool", "format", *options])
        if tool.wait():
            raise self._failure("could not prepare its directory", tool)
        tool.stop()

    def _launch(self, command: list[str]) -> Child:
        self.process = Child(command, self.directory / "broker.log")
        return self.process

    def _await_ready(self, server: Child) -> None:
        deadline = time.monotonic() + START_PATIENCE_S
        while READY_MESSAGE not in server.output():
            if not server.running or time.monotonic() > deadline:
                raise self._failure("did not start", server)
            time.sleep(0.05)

    def _failure(self, what: str, process: Child) -> UserError:
        messages = [line for line in process.output().splitlines() if not line.startswith("\t")]
        return UserError(
            "\n  ".join([f"Kafka {what}. From {self.directory / 'broker.log'}:", *messages[-6:]])
        )
