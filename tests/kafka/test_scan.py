import time

import pytest

from stream_app.errors import UserError
from stream_app.kafka.client import admin, producer
from stream_app.kafka.scan import read_range


async def values(deployment, **bounds):
    batches = read_range(deployment.settings, [deployment.ids], **bounds)
    return sorted([record.value async for batch in batches for record in batch])


async def test_a_range_is_cut_by_timestamp_even_out_of_order(deployment):
    deployment.create_topic(deployment.ids, partitions=2)
    start = int(time.time()) - 100
    for second, partition in [(0, 0), (2, 0), (9, 0), (1, 0), (3, 0), (4, 1), (5, 1)]:
        deployment.produce(deployment.ids, [str(second)], partition, timestamp_ms=(start + second) * 1000)
    assert await values(deployment, since=start + 2, until=start + 5) == [b"2", b"3", b"4"]
    assert await values(deployment, since=start + 50) == []


async def test_aborted_transactions_are_skipped_and_markers_do_not_hold_up_the_end(deployment):
    deployment.create_topic(deployment.ids)
    async with producer(deployment.settings, transactional_id=deployment.name) as client:
        async with client.transaction():
            await client.send_and_wait(deployment.ids, b"kept")
        await client.begin_transaction()
        await client.send_and_wait(deployment.ids, b"aborted")
        await client.abort_transaction()
    assert await values(deployment) == [b"kept"]


async def test_records_that_arrive_meanwhile_are_left_out(deployment):
    lines = [b"%05d" % number + b"x" * 1000 for number in range(6000)]  # more than one fetch
    deployment.produce(deployment.ids, lines)
    read = []
    async for batch in read_range(deployment.settings, [deployment.ids]):
        read += [record.value for record in batch]
        deployment.produce(deployment.ids, ["newer"])
    assert read == lines


async def test_a_missing_topic_is_named_and_not_created(deployment):
    with pytest.raises(UserError, match=f"no topic {deployment.ids}"):
        await values(deployment)
    async with admin(deployment.settings) as client:
        assert deployment.ids not in await client.list_topics()
