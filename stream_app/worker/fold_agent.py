"""The first agent: raw records in, reports out."""

import time
from collections.abc import Callable
from typing import NamedTuple

from aiokafka import TopicPartition

from stream_app.fold.placement import Placer
from stream_app.fold.windows import NEVER
from stream_app.read.reader import Reader
from stream_app.seal.bookmark import Bookmark
from stream_app.seal.closer import Outlook
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Source
from stream_app.seal.source import Cut, Layout, SourceFold
from stream_app.settings import Settings
from stream_app.worker.faust_app import GroupClient
from stream_app.worker.fetches import Fetch, Membership
from stream_app.worker.metrics import Metrics
from stream_app.worker.position import continues
from stream_app.worker.publisher import Outgoing, Publisher


class _Owned(NamedTuple):
    membership: Membership
    fold: SourceFold


class FoldAgent:
    def __init__(
        self,
        settings: Settings,
        partitions: dict[str, int],
        publisher: Publisher,
        metrics: Metrics,
        outlook: Callable[[], Outlook | None],
    ) -> None:
        self._settings, self._publisher, self._metrics, self._outlook = settings, publisher, metrics, outlook
        sources = {topic: partitions[topic] for topic in settings.topics.sources}
        shards = partitions[settings.totals_topic]
        self._layout = Layout(Pace.of(settings), Reader(settings).read, Placer(settings), shards, sources)
        self._owned: dict[TopicPartition, _Owned] = {}

    def lead(self, partition: TopicPartition) -> int:
        """How many windows this source has reported that others still hold open."""
        owned, outlook = self._owned.get(partition), self._outlook()
        return owned.fold.released - outlook.closed if owned and outlook and outlook.closed != NEVER else 0

    def forget(self) -> None:
        """After a rebalance every source starts again from its bookmark."""
        self._owned.clear()

    async def handle(self, fetch: Fetch, client: GroupClient) -> None:
        for topic, count in client.partition_counts(self._settings.topics.sources).items():
            self._layout.sources[topic] = count or self._layout.sources[topic]
        fold = await self._fold_of(fetch, client)
        if fold is None or not await continues(client, fetch, fold.position):
            return
        for records, position in fetch.slices(fold.position):
            idle_at = fetch.idle_at if position == fetch.end else None
            for cut in fold.advance(records, position, idle_at, time.time(), self._outlook()):
                if not await self._send(cut, fetch, client):
                    self._owned.pop(fetch.partition, None)
                    return
        self._metrics.note_position(fetch)

    async def _send(self, cut: Cut, fetch: Fetch, client: GroupClient) -> bool:
        """The commit order. Once the intent is stored, any owner cuts the same segment, so a repeat is harmless."""
        if not (cut.is_empty or await _commit(client, fetch, cut.intent)):
            return False
        reports = [
            Outgoing(self._settings.totals_topic, chunk, partition=shard) for shard, chunk in cut.reports
        ]
        await self._publisher.deliver([*self._publisher.outgoing(cut.segment.rejected), *reports])
        self._metrics.note_segment(cut.segment)
        return cut.is_empty or await _commit(client, fetch, cut.done)

    async def _fold_of(self, fetch: Fetch, client: GroupClient) -> SourceFold | None:
        owned = self._owned.get(fetch.partition)
        if owned is None or owned.membership != fetch.membership:
            bookmark = await self._bookmark(fetch.partition, client)
            owned = _Owned(fetch.membership, SourceFold(Source(*fetch.partition), bookmark, self._layout))
            # This also shows that the fetch is of the current generation.
            if not await _commit(client, fetch, bookmark):
                return None
            self._owned[fetch.partition] = owned
        return owned.fold

    async def _bookmark(self, partition: TopicPartition, client: GroupClient) -> Bookmark:
        everywhere = [
            TopicPartition(topic, i) for topic, count in self._layout.sources.items() for i in range(count)
        ]
        commits = await client.committed(everywhere)
        bookmarks = {
            key: Bookmark.from_text(commit.metadata) for key, commit in commits.items() if commit.metadata
        }
        if partition in bookmarks:
            return bookmarks[partition]
        now_ms = int(time.time() * 1000)
        if partition in commits:  # set by an operator's tool
            offset = commits[partition].offset
        elif self._settings.kafka.start == "latest":
            # A partition that was added later is still read from when the deployment began.
            offset = await client.offset_at(
                partition, min((b.epoch for b in bookmarks.values()), default=now_ms)
            )
        else:
            offset, _ = await client.bounds(partition)
        return Bookmark(epoch=now_ms, window_s=self._settings.window_s, offset=offset)


async def _commit(client: GroupClient, fetch: Fetch, bookmark: Bookmark) -> bool:
    return await client.commit(fetch, bookmark.offset, bookmark.to_text())
