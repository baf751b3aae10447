import asyncio

import pytest

from stream_app.errors import UserError
from stream_app.kafka.client import admin
from stream_app.kafka.topics import ensure_topics, read_configs
from tests.support.security import grant


async def test_topics_are_created_fit_for_their_roles(deployment):
    settings = deployment.settings
    counts = await ensure_topics(settings)
    async with admin(settings) as client:
        configs = await read_configs(client, counts)
    assert list(counts.values()) == [4] * 7
    assert configs[deployment.ids]["message.timestamp.type"] == "LogAppendTime"
    assert configs[settings.totals_topic]["message.timestamp.type"] == "LogAppendTime"
    assert int(configs[settings.totals_topic]["retention.ms"]) >= 7 * 86_400_000
    assert configs[settings.state_topic]["cleanup.policy"] == "compact"


async def test_only_a_new_source_topic_brings_a_warning(deployment, caplog):
    deployment.create_topic(deployment.firewall, partitions=3)
    counts = await ensure_topics(deployment.settings)
    assert counts[deployment.firewall] == 3
    [warning] = [record.getMessage() for record in caplog.records if record.name.startswith("stream_app")]
    assert deployment.ids in warning
    assert "typo" in warning


async def test_workers_that_start_together_agree(deployment):
    results = await asyncio.gather(*(ensure_topics(deployment.settings) for _ in range(6)))
    assert all(counts == results[0] and len(counts) == 7 for counts in results)


def test_a_changed_partition_count_is_refused_with_the_way_out(deployment):
    deployment.create_topics()
    deployment.configure(topics__partitions=8)
    with pytest.raises(
        UserError, match=r"Set topics.partitions = 4, or start a deployment with a new `name`"
    ):
        deployment.create_topics()


def test_a_changelog_that_would_expire_is_refused(deployment):
    deployment.create_topic(deployment.settings.state_topic, partitions=4)
    with pytest.raises(UserError, match=r"cleanup.policy=compact"):
        deployment.create_topics()


def test_a_topic_cannot_be_both_source_and_output(deployment):
    deployment.configure(topics__rejected=deployment.ids)
    with pytest.raises(UserError, match="two roles"):
        deployment.create_topics()


def test_more_replicas_than_brokers_are_explained(deployment):
    deployment.configure(topics__replicas=3)
    with pytest.raises(UserError, match="replication factor"):
        deployment.create_topics()


def test_existing_topics_need_no_right_to_create(guarded, secured):
    administrator = guarded.settings
    grant(administrator, "topic", guarded.name, "describe")
    guarded.configure(**secured.scram("limited"))
    with pytest.raises(UserError, match="refused to create"):
        guarded.create_topics()
    expected = asyncio.run(ensure_topics(administrator))
    assert guarded.create_topics() == expected


def test_reading_without_the_right_names_the_acls(guarded, secured):
    guarded.produce(guarded.ids, ["{}"])
    grant(guarded.settings, "topic", guarded.name, "describe")
    guarded.configure(**secured.scram("limited"))
    with pytest.raises(UserError, match=f"refused access.*{guarded.ids}.*ACLs"):
        guarded.read(guarded.ids)
