"""The topics of a deployment: what they must be like, and creating those that are missing."""

import asyncio
import logging
from collections.abc import Iterable, Mapping

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from stream_app.errors import UserError
from stream_app.kafka.client import admin
from stream_app.settings import Settings

log = logging.getLogger(__name__)

MINUTE_MS = 60_000
DAY_MS = 86_400_000
CREATION_PATIENCE_S = 60

# The broker's clock, so that a sensor's wrong clock can neither expire records nor hurry windows.
SOURCE_CONFIG = {"message.timestamp.type": "LogAppendTime"}
OUTPUT_CONFIG = {"cleanup.policy": "delete"}
TOTALS_CONFIG = SOURCE_CONFIG | {
    "cleanup.policy": "delete",
    "retention.ms": str(7 * DAY_MS),
    "retention.bytes": "-1",
}
# A worker that takes over reads the whole changelog, so superseded rows should go soon.
STATE_CONFIG = {
    "cleanup.policy": "compact",
    "segment.bytes": str(16 * 2**20),
    "segment.ms": str(30 * MINUTE_MS),
    "min.cleanable.dirty.ratio": "0.2",
}


def topic_configs(settings: Settings) -> dict[str, dict[str, str]]:
    """Every topic of the deployment, with the configuration that it is created with."""
    own = [
        (settings.forecasts_topic, OUTPUT_CONFIG),
        (settings.alerts_topic, OUTPUT_CONFIG | {"retention.ms": str(30 * DAY_MS)}),
        (settings.rejected_topic, OUTPUT_CONFIG),
        (settings.totals_topic, TOTALS_CONFIG),
        (settings.state_topic, STATE_CONFIG),
    ]
    names = [*settings.topics.sources, *(name for name, _ in own)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f'The topic "{twice}" has two roles. Give each entry of [topics] its own topic.')
    return dict.fromkeys(settings.topics.sources, SOURCE_CONFIG) | dict(own)


async def ensure_topics(
    settings: Settings, only: Iterable[str] | None = None, config: Mapping[str, str] = {}
) -> dict[str, int]:
    """Create what is missing of the deployment's topics, or of `only` some, and count their partitions.

    A topic that `topic_configs` does not list is created with `config`.
    """
    configs = topic_configs(settings)
    wanted = list(configs if only is None else only)
    async with admin(settings) as client:
        counts = await partition_counts(client)
        if only is None:
            check_internal_partitions(settings, counts)
        if missing := {name: configs.get(name, dict(config)) for name in wanted if name not in counts}:
            await _create(client, settings, missing)
            counts = await _await_leaders(client, wanted)
        if only is None:
            # A worker with other settings may have won the race to create them.
            check_internal_partitions(settings, counts)
            check_internal_policies(
                settings, await read_configs(client, [settings.totals_topic, settings.state_topic])
            )
    return {name: counts[name] for name in wanted}


async def partition_counts(client: AIOKafkaAdminClient) -> dict[str, int]:
    """Of every topic that this user may see. Asking for a topic by name could create it."""
    return {topic["topic"]: len(topic["partitions"]) for topic in await client.describe_topics()}


async def read_configs(client: AIOKafkaAdminClient, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """The configuration of those topics for which this user may read it."""
    responses = await client.describe_configs(
        [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    )
    return {
        name: {key: value for key, value, *_ in entries}
        for response in responses
        for code, _, _, name, entries in response.resources
        if code == errors.NoError.errno
    }


def check_internal_policies(settings: Settings, configs: dict[str, dict[str, str]]) -> None:
    """Refuse internal topics, made by hand, from which Kafka would remove what recovery needs."""
    for name, wanted in ((settings.totals_topic, TOTALS_CONFIG), (settings.state_topic, STATE_CONFIG)):
        policy = wanted["cleanup.policy"]
        if name in configs and configs[name]["cleanup.policy"] != policy:
            raise UserError(
                f"{name} has cleanup.policy={configs[name]['cleanup.policy']}, so Kafka would remove records "
                f"that workers need to recover. Set cleanup.policy={policy} on it."
            )


def check_internal_partitions(settings: Settings, counts: dict[str, int]) -> None:
    """Refuse internal topics whose partitions are not as configured, since zones would lose their state."""
    wanted = settings.topics.partitions
    found = {name: counts[name] for name in (settings.totals_topic, settings.state_topic) if name in counts}
    for name, count in found.items():
        if count != wanted:
            keep = f"Set topics.partitions = {count}, or start" if len(set(found.values())) == 1 else "Start"
            raise UserError(
                f"{name} has {count} partitions, but topics.partitions is {wanted}. A zone's state stays in "
                f"its partition, so the count cannot change. {keep} a deployment with a new `name`, which "
                "learns again from the source topics."
            )


async def _create(
    client: AIOKafkaAdminClient, settings: Settings, configs: dict[str, dict[str, str]]
) -> None:
    replicas = settings.topics.replicas or min(3, len((await client.describe_cluster())["brokers"]))
    # One replica may be down without stopping the writers.
    safety = {"min.insync.replicas": str(max(1, replicas - 1)), "unclean.leader.election.enable": "false"}
    response = await client.create_topics(
        [
            NewTopic(name, settings.topics.partitions, replicas, topic_configs=config | safety)
            for name, config in configs.items()
        ]
    )
    refusals = []
    for name, code, message in response.topic_errors:
        if code == errors.NoError.errno and name in settings.topics.sources:
            log.warning("Created the source topic %s. If that is a typo, correct topics.sources.", name)
        elif code not in (errors.NoError.errno, errors.TopicAlreadyExistsError.errno):
            refusals.append(f"\n  {name}: {message or errors.for_code(code).__name__}")
    if refusals:
        raise UserError(
            f"These topics are missing or hidden from this user, and Kafka refused to create them:"
            f"{''.join(refusals)}\nCreate them, or grant the ACLs, as docs/kafka.md describes."
        )


async def _await_leaders(client: AIOKafkaAdminClient, names: list[str]) -> dict[str, int]:
    """Brokers hear of a new topic a moment after the controller has made it."""
    for _ in range(CREATION_PATIENCE_S * 20):
        counts = {
            topic["topic"]: len(topic["partitions"])
            for topic in await client.describe_topics()
            if all(partition["leader"] >= 0 for partition in topic["partitions"])
        }
        if all(counts.get(name) for name in names):
            return counts
        await asyncio.sleep(0.05)
    unready = ", ".join(name for name in names if not counts.get(name))
    raise UserError(f"No broker leads {unready} after {CREATION_PATIENCE_S} s. Check the cluster's health.")
