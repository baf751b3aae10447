import json
import random
import time

import pytest

from stream_app.kafka.client import producer
from stream_app.kafka.tail import Selection, tail
from tests.support import wait_until

ALERT = {
    "id": "1",
    "incident": "1",
    "state": "open",
    "kind": "surge",
    "zone": "dmz",
    "time": "2026-03-01T10:05:00Z",
    "opened": "2026-03-01T10:05:00Z",
    "severity": "high",
    "summary": "\x1b[2Jwiped\nforged \u202e \x9b é",
}


@pytest.fixture
async def published(deployment):
    """300 numbered records, a second apart and spread unevenly; only the first few are of zone `rare`."""
    deployment.create_topics()
    rng, start_ms = random.Random(1), int(time.time() - 1000) * 1000
    async with producer(deployment.settings) as client:
        for number in range(300):
            value = json.dumps({"n": number, "zone": "rare" if number < 5 else "busy"}).encode()
            partition = rng.choice([0, 0, 0, 0, 1, 2])
            await client.send(
                deployment.settings.alerts_topic, value, None, partition, start_ms + number * 1000
            )
    return start_ms / 1000


async def numbers(deployment, **selection):
    records = tail(
        deployment.settings, deployment.settings.alerts_topic, Selection(**selection, follow=False)
    )
    return [record["n"] async for record in records]


async def test_partitions_are_merged_in_order_of_publication(deployment, published):
    assert await numbers(deployment) == list(range(300))
    assert await numbers(deployment, since=published + 290) == list(range(290, 300))


async def test_the_last_records_are_found_however_far_back(deployment, published):
    assert await numbers(deployment, last=7) == list(range(293, 300))
    assert await numbers(deployment, last=3, zones=("rare",)) == [2, 3, 4]
    assert await numbers(deployment, last=0) == []


def test_by_default_it_shows_the_latest_twenty_and_follows(deployment, published):
    follower = deployment.start("tail", "alerts", "--json")
    wait_until(lambda: '"n":299' in follower.output())
    deployment.produce(deployment.settings.alerts_topic, [{"n": 300}], partition=3)
    wait_until(lambda: '"n":300' in follower.output())
    shown = [json.loads(line)["n"] for line in follower.output().splitlines() if line.startswith("{")]
    assert shown == list(range(280, 301))


def test_a_follower_waits_for_the_topic(deployment):
    follower = deployment.start("tail", "alerts", "-n", "0")
    wait_until(lambda: "Waiting for the topic" in follower.output())
    deployment.produce(deployment.settings.alerts_topic, [ALERT])
    wait_until(lambda: "OPEN" in follower.output())


def test_log_text_cannot_act_on_the_terminal(deployment):
    deployment.produce(deployment.settings.alerts_topic, [b"\xff not JSON", None, ALERT])
    plain = deployment.run("tail", "alerts", "--no-follow")
    assert plain.stdout.endswith("\\x1b[2Jwiped\\nforged \\u202e \\x9b é\n")
    assert plain.stderr.count("not a JSON object") == 2
    as_json = deployment.run("tail", "alerts", "--no-follow", "--json").stdout
    assert as_json.strip().isprintable()
    assert json.loads(as_json) == ALERT
