"""The forwarder's own topics and consumer groups."""

from stream_app.kafka.client import admin
from stream_app.kafka.topics import _create, ensure_topics, partition_counts
from stream_app.settings import Settings

COMPACTED = {"cleanup.policy": "compact"}


def ledger_topic(settings: Settings) -> str:
    return f"{settings.name}.forwarded"


def parked_topic(settings: Settings) -> str:
    return f"{settings.name}.parked"


def group_of(sink: str, settings: Settings) -> str:
    return f"{settings.name}.forward.{sink}"


async def ensure_forward_topics(settings: Settings) -> None:
    own = [ledger_topic(settings), parked_topic(settings)]
    async with admin(settings) as client:
        present = await partition_counts(client)
        if missing := {name: COMPACTED for name in own if name not in present}:
            await _create(client, settings, missing)
    await ensure_topics(settings, only=[settings.alerts_topic, *own])
