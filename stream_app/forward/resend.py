"""Sends parked alerts again, once the cause has been put right."""

from collections.abc import Iterable
from typing import Any

import msgspec

from stream_app.errors import UserError
from stream_app.forward.ledger import read_ledger
from stream_app.forward.parking import Parked
from stream_app.forward.probe import SinkFinding, try_each
from stream_app.forward.sinks.base import Refused, Sink, settle
from stream_app.forward.topics import ensure_forward_topics, parked_topic
from stream_app.kafka.client import producer
from stream_app.kafka.scan import read_range
from stream_app.records import AlertRecord
from stream_app.settings import Settings


async def resend_parked(settings: Settings, names: Iterable[str]) -> list[SinkFinding]:
    await ensure_forward_topics(settings)
    return await try_each(settings, names, _resend)


async def _resend(name: str, sink: Sink[Any]) -> str:
    alerts = await _parked_alerts(name, sink.settings)
    ledger = await read_ledger(name, sink)
    refusals = []
    async with producer(sink.settings) as writer:
        for key, alert in alerts:
            if refusal := (await settle(sink, [ledger.entry(alert.incident).change(alert)]))[0]:
                refusals.append(refusal)
            else:
                await writer.send_and_wait(parked_topic(sink.settings), None, key)
    outcome = f"sent {len(alerts) - len(refusals)} of {len(alerts)} parked alerts"
    if refusals:
        raise Refused(f"{outcome}; the others stay parked: {refusals[0]}")
    return outcome


async def _parked_alerts(name: str, settings: Settings) -> list[tuple[bytes, AlertRecord]]:
    """Those not sent yet, with their keys, in the order of the alerts topic."""
    topic, prefix = parked_topic(settings), f"{name}/".encode()
    values: dict[bytes, bytes | None] = {}
    async for records in read_range(settings, [topic]):
        values |= {record.key: record.value for record in records if (record.key or b"").startswith(prefix)}
    try:
        entries = [msgspec.json.decode(value, type=Parked) for value in values.values() if value]
    except msgspec.DecodeError as error:
        raise UserError(
            f"a record of {topic} is corrupt or from a later release ({error}); upgrade Sitcast"
        ) from None
    entries.sort(key=lambda entry: (entry.partition, entry.offset))
    return [(entry.key, entry.alert) for entry in entries if entry.alert]
