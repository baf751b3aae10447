"""Of all forwarders, one serves a sink and the others stand by."""

import asyncio
from collections.abc import Mapping, Set
from typing import Any

from aiokafka import ConsumerRebalanceListener, TopicPartition
from aiokafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment


class OneTakesAll(RoundRobinPartitionAssignor):  # type: ignore[misc]
    """Alerts are few, and a single owner knows all of a sink's incidents whichever partition they are in."""

    name = "sitcast-one-takes-all"

    @classmethod
    def assign(cls, cluster: Any, members: Mapping[str, Any]) -> dict[str, Any]:
        owner = min(members)
        idle = dict.fromkeys(members, ConsumerProtocolMemberAssignment(cls.version, [], b""))
        return idle | dict(super().assign(cluster, {owner: members[owner]}))


class Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.active = False
        self.is_new = False
        """Set when the sink becomes ours, until its ledger has been read."""
        self.busy = asyncio.Lock()
        """Held from sending to committing, so that a handover repeats nothing."""

    async def on_partitions_assigned(self, assigned: Set[TopicPartition]) -> None:
        self.active = self.is_new = bool(assigned)

    async def on_partitions_revoked(self, revoked: Set[TopicPartition]) -> None:
        await self.stand_down()

    async def stand_down(self) -> None:
        """Start no more deliveries, and wait for the one under way."""
        self.active = False
        async with self.busy:
            return
