"""The whole product on one machine: broker, worker, simulated sensors and dashboard."""

import asyncio
import logging
import os
import sys
import tomllib
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from stream_app.errors import UserError
from stream_app.kafka.scan import open_topics
from stream_app.kafka.topics import ensure_topics
from stream_app.local.broker import Broker
from stream_app.local.player import play, story
from stream_app.local.process import Child, on_termination
from stream_app.local.views import View
from stream_app.logs import configure_logs
from stream_app.records import AlertRecord, ForecastRecord
from stream_app.settings import Settings
from stream_app.settings.loading import PREFIX
from stream_app.simulate import SETTINGS_TOML
from stream_app.times import DAY_S, iso
from stream_app.web.dashboard.server import run_dashboard

# With one partition, none is ever quiet, so windows close as fast as they are played.
SETTINGS = """\
kafka.brokers = ["{address}"]
topics.partitions = 1
worker.port = 0
dashboard.port = 0
dashboard.history = 576

"""
REAL_TIME_NOTICE = "The replay is over. From here on, a window takes five real minutes. Ctrl-C stops."


def run_demo(view: View, speed: float, once: bool) -> None:
    """Run until interrupted or, if `once`, until the simulated days have been shown."""
    on_termination()
    configure_logs("error")
    logging.getLogger().setLevel(logging.ERROR)  # that the topics are new is no news here
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="sitcast-demo-")))
        view.progress("Starting Apache Kafka")
        broker = Broker(folder / "broker")
        stack.callback(broker.kill)
        broker.start()

        config = folder / "sitcast.toml"
        config.write_text(SETTINGS.format(address=broker.address) + SETTINGS_TOML)
        settings = Settings.model_validate(tomllib.loads(config.read_text()))
        view.progress(f"Starting a worker. Other commands can join in with --config {config}")
        worker = _start_worker(config)
        stack.callback(worker.stop, patience_s=0)

        stack.enter_context(view)
        stack.callback(on_termination, lambda: None)
        assert broker.process
        asyncio.run(_Show(settings, view, {"broker": broker.process, "worker": worker}).run(speed, once))


def _start_worker(config: Path) -> Child:
    env = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    # -P keeps the user's folder off the import path.
    command = [sys.executable, "-P", "-m", "stream_app", "worker", "--config", str(config)]
    return Child(command, config.with_name("worker.log"), env | {"TMPDIR": str(config.parent)})


class _Show:
    def __init__(self, settings: Settings, view: View, children: dict[str, Child]) -> None:
        self._settings, self._view, self._children = settings, view, children
        self._story = story(settings.window_s)
        self._caught_up, self._ended = asyncio.Event(), asyncio.Event()

    async def run(self, speed: float, once: bool) -> None:
        loop = asyncio.get_running_loop()
        on_termination(lambda: loop.call_soon_threadsafe(self._ended.set))
        await ensure_topics(self._settings)
        parts = (
            self._ended.wait(),
            self._watch_children(),
            self._show_output(once),
            play(self._settings, self._story, speed, watched=self._caught_up.wait),
            run_dashboard(self._settings, on_listening=self._view.dashboard),
        )
        done, rest = await asyncio.wait(
            map(asyncio.ensure_future, parts), return_when=asyncio.FIRST_COMPLETED
        )
        # A producer whose broker has died would try to flush for a long time, so ask twice.
        while rest:
            for task in rest:
                task.cancel()
            _, rest = await asyncio.wait(rest, timeout=1)
        done.pop().result()

    async def _watch_children(self) -> None:
        while True:
            for name, child in self._children.items():
                if not child.running:
                    raise UserError(
                        f"The demo's {name} stopped. Its last words:\n{child.output(last_lines=15)}"
                    )
            await asyncio.sleep(0.5)

    async def _show_output(self, once: bool) -> None:
        forecasts, alerts = self._settings.forecasts_topic, self._settings.alerts_topic
        unfinished = set(self._settings.zones)
        # The first day's last windows close only when the second day's events come.
        nearly_caught_up = iso(self._story.start + DAY_S - 3 * self._settings.window_s)
        async with open_topics(self._settings, [forecasts, alerts]) as (reader, _, _):
            async for message in reader:
                if message.topic == alerts:
                    self._view.alert(msgspec.json.decode(message.value, type=AlertRecord))
                    continue
                record = msgspec.json.decode(message.value, type=ForecastRecord)
                self._view.forecast(record)
                if record.window_end >= nearly_caught_up:
                    self._caught_up.set()
                if record.window_end == iso(self._story.end) and record.zone in unfinished:
                    unfinished.remove(record.zone)
                    if unfinished:
                        continue
                    if once:
                        return
                    self._view.progress(REAL_TIME_NOTICE)
