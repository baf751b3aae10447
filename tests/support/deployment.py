import asyncio
import json
import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from aiokafka.admin import NewTopic

from stream_app.kafka.client import admin, producer
from stream_app.kafka.scan import read_range
from stream_app.kafka.topics import ensure_topics
from stream_app.local.process import Child
from stream_app.settings import load_settings

SITCAST = [sys.executable, "-m", "stream_app"]


def finish(coroutine):
    """Run a coroutine in a thread of its own, so that plain and async tests can both call this."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


class Deployment:
    """A name and topics that no other test uses. Every method blocks; none needs `await`."""

    def __init__(self, address, directory):
        self.name = f"test-{uuid.uuid4().hex[:8]}"
        self.firewall, self.ids = f"{self.name}.firewall", f"{self.name}.ids"
        self.directory = directory
        self.config = directory / f"{self.name}.toml"
        self.config.write_text("")
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("SITCAST_")}
        self.env["SITCAST_CONFIG"] = str(self.config)
        self._children = []
        self.configure(
            name=self.name,
            kafka__brokers=address,
            topics__sources=f"{self.firewall},{self.ids}",
            worker__port=0,
        )

    def configure(self, toml=None, **variables):
        """Replace the settings file's text, and set variables: `configure(window="1m", kafka__tls=True)`."""
        if toml is not None:
            self.config.write_text(toml)
        self.env |= {f"SITCAST_{key.upper()}": str(value) for key, value in variables.items()}
        with mock.patch.dict(os.environ, self.env, clear=True):
            self.settings = load_settings(self.config)

    def create_topics(self):
        """Create all of its topics, as a worker would."""
        return finish(ensure_topics(self.settings))

    def create_topic(self, topic, partitions=1, config=None):
        """Create a topic as a team would, with Kafka's defaults but for `config`."""

        async def create():
            async with admin(self.settings) as client:
                await client.create_topics([NewTopic(topic, partitions, 1, topic_configs=config)])
            await ensure_topics(self.settings, only=[topic])

        finish(create())

    def produce(self, topic, values, partition=0, key=None, timestamp_ms=None, **producer_options):
        """Send bytes, text, None or dicts (as JSON), creating the topic if need be."""

        async def send():
            await ensure_topics(self.settings, only=[topic])
            async with producer(self.settings, **producer_options) as client:
                # The client refuses a record with neither key nor value.
                sent = [
                    await client.send(topic, _encode(value), _encode(key or ""), partition, timestamp_ms)
                    for value in values
                ]
                await asyncio.gather(*sent)

        finish(send())

    def records(self, topic):
        """All Kafka records now in the topic, which is created if need be."""

        async def read():
            await ensure_topics(self.settings, only=[topic])
            return [record async for batch in read_range(self.settings, [topic]) for record in batch]

        return finish(read())

    def read(self, topic):
        """All values now in the topic, decoded from JSON."""
        return [json.loads(record.value) for record in self.records(topic)]

    def run(self, *arguments, **options):
        """Run a `sitcast` command to its end."""
        defaults = {"env": self.env, "capture_output": True, "text": True, "timeout": 300}
        return subprocess.run([*SITCAST, *map(str, arguments)], **(defaults | options))

    def start(self, *arguments):
        """Start a `sitcast` command, which is killed when the test ends."""
        log = self.directory / f"{self.name}-{len(self._children)}.log"
        self._children.append(Child([*SITCAST, *map(str, arguments)], log, self.env))
        return self._children[-1]

    def close(self):
        for child in self._children:
            child.stop(patience_s=0)
            print(child.output(last_lines=40))  # pytest shows it if the test failed


def _encode(value):
    if isinstance(value, dict):
        value = json.dumps(value)
    return value.encode() if isinstance(value, str) else value
