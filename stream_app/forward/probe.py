"""Tries the sinks on request: without an alert for `check`, or with a test alert."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple

from stream_app.errors import UserError
from stream_app.forward.sinks import make_sink
from stream_app.forward.sinks.base import Change, Refused, Sink, Unavailable, settle
from stream_app.records import AlertRecord
from stream_app.settings import Settings
from stream_app.times import iso


class SinkFinding(NamedTuple):
    sink: str
    ok: bool
    message: str


async def probe_sinks(settings: Settings) -> list[SinkFinding]:
    """A finding for each sink. No alert is sent."""
    return await try_each(settings, settings.sinks, lambda _, sink: sink.probe())


async def send_test_alerts(settings: Settings, names: Iterable[str]) -> list[SinkFinding]:
    """Send one alert straight to each sink, past its filters and the alerts topic."""
    return await try_each(settings, names, _send_test_alert)


async def try_each(
    settings: Settings, names: Iterable[str], attempt: Callable[[str, Sink[Any]], Awaitable[str]]
) -> list[SinkFinding]:
    async def finding(name: str) -> SinkFinding:
        try:
            sink = make_sink(name, settings)
            try:
                return SinkFinding(name, True, await attempt(name, sink))
            finally:
                await sink.close()
        except (Unavailable, Refused, UserError) as error:
            return SinkFinding(name, False, str(error))

    return await asyncio.gather(*map(finding, names))


async def _send_test_alert(_name: str, sink: Sink[Any]) -> str:
    now, incident = iso(int(time.time())), f"test-{uuid.uuid4().hex[:12]}"
    alert = AlertRecord(
        id=incident,
        incident=incident,
        state="open",
        kind="threshold",
        zone="sitcast-test",
        time=now,
        opened=now,
        severity=sink.options.min_severity,
        summary="This is a test alert from Sitcast. No action is needed.",
    )
    if refusal := (await settle(sink, [Change(alert)]))[0]:
        raise Refused(refusal)
    return f"sent the test alert {alert.id}"
