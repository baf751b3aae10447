"""The forwarder's own topics and consumer groups."""

from stream_app.kafka.topics import ensure_topics
from stream_app.settings import Settings

COMPACTED = {"cleanup.policy": "compact"}


def ledger_topic(settings: Settings) -> str:
    return f"{settings.name}.forwarded"


def parked_topic(settings: Settings) -> str:
    return f"{settings.name}.parked"


def group_of(sink: str, settings: Settings) -> str:
    return f"{settings.name}.forward.{sink}"


async def ensure_forward_topics(settings: Settings) -> None:
    topics = [settings.alerts_topic, ledger_topic(settings), parked_topic(settings)]
    await ensure_topics(settings, only=topics, config=COMPACTED)
