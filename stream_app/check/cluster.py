"""Checks the brokers, the topics and the workers' group."""

import difflib
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from stream_app.check.finding import Finding
from stream_app.errors import UserError
from stream_app.kafka import topics
from stream_app.settings import Settings
from stream_app.times import duration_text


async def check_cluster(
    settings: Settings, client: AIOKafkaAdminClient, counts: dict[str, int]
) -> AsyncIterator[Finding]:
    """`counts` are the partitions of every topic that this user may see."""
    brokers = len((await client.describe_cluster())["brokers"])
    yield _connection(settings, brokers)

    wanted = topics.topic_configs(settings)
    present = [name for name in wanted if name in counts]
    configs = await topics.read_configs(client, present)
    for finding in _missing(
        settings, [name for name in wanted if name not in counts], set(counts) - set(wanted)
    ):
        yield finding
    problems = [*_internal(settings, counts, configs)]
    for topic in await client.describe_topics(present) if present else []:
        problems += _health(topic["topic"], topic["partitions"], settings.topics.replicas or min(3, brokers))
    for finding in problems:
        yield finding
    if present and not problems:
        yield Finding("ok", "topics", ", ".join(present))
    # The group may be hidden from this user, and a new cluster has no coordinator yet.
    with suppress(errors.KafkaError):
        if settings.totals_topic in counts:
            yield await _workers(settings, client)


def _connection(settings: Settings, brokers: int) -> Finding:
    kafka = settings.kafka
    security = "mutual TLS" if kafka.cert_file else "TLS" if kafka.uses_tls else "no TLS"
    if kafka.username:
        security += f", {kafka.sasl_mechanism} as {kafka.username}"
    message = f"{', '.join(kafka.brokers)} answers ({security}); brokers: {brokers}"
    if kafka.username and not kafka.uses_tls:
        return Finding("warning", "kafka", f"{message}. The sign-in can be overheard: set kafka.tls = true.")
    return Finding("ok", "kafka", message)


def _missing(settings: Settings, missing: list[str], others: set[str]) -> Iterator[Finding]:
    absent = "does not exist, or is hidden from this user."
    for name in missing:
        if name in settings.topics.sources:
            alike = difflib.get_close_matches(name, others, n=1, cutoff=0.75)
            advice = f'Did you mean "{alike[0]}"?' if alike else "A worker will create it, empty."
            yield Finding("warning", f"topic {name}", f"{absent} {advice} See topics.sources.")
    if own := [name for name in missing if name not in settings.topics.sources]:
        yield Finding("warning", "topics", f"not there yet, until a worker creates them: {', '.join(own)}")


def _internal(
    settings: Settings, counts: dict[str, int], configs: dict[str, dict[str, str]]
) -> Iterator[Finding]:
    try:
        topics.check_internal_partitions(settings, counts)
        topics.check_internal_policies(settings, configs)
    except UserError as error:
        yield Finding("FAILED", "topics", str(error))
    needed_ms = int(topics.TOTALS_CONFIG["retention.ms"])
    if 0 <= (kept_ms := int(configs.get(settings.totals_topic, {}).get("retention.ms", -1))) < needed_ms:
        yield Finding(
            "warning",
            f"topic {settings.totals_topic}",
            f"keeps records for {duration_text(kept_ms / 1000)}, so a longer outage would lose windows. "
            f"Set retention.ms={needed_ms} on it.",
        )


def _health(name: str, partitions: list[dict[str, Any]], safe_replicas: int) -> Iterator[Finding]:
    subject = f"topic {name}"
    if any(partition["leader"] < 0 for partition in partitions):
        yield Finding("FAILED", subject, "has a partition without a leader. Bring its brokers back.")
    elif any(len(partition["isr"]) < len(partition["replicas"]) for partition in partitions):
        yield Finding("warning", subject, "has replicas that are out of sync. Check the brokers.")
    elif safe_replicas > 1 and any(len(partition["replicas"]) == 1 for partition in partitions):
        yield Finding("warning", subject, "has one replica, which a broker's loss would take. Add replicas.")


async def _workers(settings: Settings, client: AIOKafkaAdminClient) -> Finding:
    [response] = await client.describe_consumer_groups([settings.name])
    code, _, _, _, _, members, *_ = response.groups[0]
    if code not in (errors.NoError.errno, errors.GroupIdNotFound.errno):
        raise errors.for_code(code)
    if not members:
        return Finding("warning", "workers", "none is running. Start one with `sitcast worker`.")
    return Finding("ok", "workers", f"{len(members)} running")
