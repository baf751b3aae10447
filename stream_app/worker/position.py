"""Keeps the consumer at the offset that an agent needs next."""

import structlog

from stream_app.errors import UserError
from stream_app.worker.faust_app import GroupClient
from stream_app.worker.fetches import Fetch

log = structlog.get_logger()


async def continues(client: GroupClient, fetch: Fetch, position: int) -> bool:
    """Whether `fetch` carries on from `position`. If it does not, a later one will."""
    if fetch.start <= position <= fetch.end:
        return True
    first, end = await client.bounds(fetch.partition)
    topic, partition = fetch.partition
    if position > max(end, fetch.log_end or 0):
        raise UserError(
            f"Partition {partition} of {topic} ends at offset {end}, but Sitcast has read up to {position}: "
            "it was truncated or created anew. Set a new `name` to start afresh."
        )
    if position < fetch.start <= first:
        log.warning(
            "Records expired before they were read", topic=topic, partition=partition, lost=first - position
        )
        return True
    await client.seek(fetch.partition, max(position, first))
    return False
