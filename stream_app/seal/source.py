"""Cuts one source partition into segments, and says when and what to report."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from stream_app.fold.placement import Placer
from stream_app.fold.totals import WindowTotals
from stream_app.fold.windows import NEVER
from stream_app.seal.bookmark import Bookmark
from stream_app.seal.closer import Outlook
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Claim, Progress, Report, Source, encode_report, shard_of
from stream_app.seal.segment import ReadLines, Records, Segment
from stream_app.seal.watermark import Watermark

RECORD_LIMIT = 2_000_000
CELL_LIMIT = 50_000
REJECTION_LIMIT = 10_000
REPORT_GAP_S = 0.9
"""The least time between reports that are not urgent; just under the second at which fetches come."""


class Layout(NamedTuple):
    """What all of a worker's sources share."""

    pace: Pace
    read: ReadLines
    placer: Placer
    shards: int
    sources: dict[str, int]


class Cut(NamedTuple):
    """A finished segment. Commit `intent`, deliver the rejections and `reports`, then commit `done`."""

    intent: Bookmark
    segment: Segment
    reports: list[tuple[int, bytes]]
    """Each with its partition of the totals topic."""
    done: Bookmark

    @property
    def is_empty(self) -> bool:
        """There is only a claim to send, and nothing to commit."""
        return self.intent.offset == self.done.offset


class SourceFold:
    """One owner's work on one source partition, starting from the committed bookmark."""

    def __init__(self, source: Source, bookmark: Bookmark, layout: Layout) -> None:
        layout.pace.require_window(bookmark.window_s)
        self._source, self._bookmark, self._layout = source, bookmark, layout
        self._watermark = Watermark(layout.pace, bookmark.high, bookmark.high_at)
        self._segment = None if bookmark.end is None else self._open(bookmark.closed, bookmark.opened_at)
        self._sent, self._sent_at = Claim(), float(NEVER)
        self.position = bookmark.offset
        """The next offset to read."""

    @property
    def released(self) -> int:
        """The last window that the reported mark lets close."""
        return self._layout.pace.through(self._sent.mark)

    def advance(
        self, records: Records, position: int, idle_at: float | None, clock: float, outlook: Outlook | None
    ) -> Iterator[Cut]:
        """Read up to `position`, which was the partition's end at the clock time `idle_at` if that is given."""
        if (end := self._bookmark.end) is not None:
            repeated, records = records.split(end)
            self._add(repeated, min(position, end), clock, outlook)
            if position < end:
                return
            yield self._cut(self._watermark.claim(clock), clock)
        if self._segment and clock - self._segment.opened_at > self._layout.pace.window_s:
            yield self._cut(self._watermark.claim(clock), clock)
        self._add(records, position, clock, outlook)
        if idle_at is not None:
            self._watermark.caught_up(idle_at)
        claim = self._watermark.claim(clock)
        if self._must_cut(claim, clock):
            yield self._cut(claim, clock)
        elif self._must_claim(claim, clock, outlook):
            yield self._cut(claim, clock, claim_only=self._can_stay_open(claim))

    def _open(self, closed: int, opened_at: float) -> Segment:
        pace, read, placer, *_ = self._layout
        return Segment(self._source, pace, read, placer, closed=closed, opened_at=opened_at)

    def _add(self, records: Records, position: int, clock: float, outlook: Outlook | None) -> None:
        if records.values:
            self._segment = self._segment or self._open(outlook.closed if outlook else NEVER, clock)
            times, ahead = self._segment.add(records, clock)
            # A clock that is known to be fast sets the pace only where there is no other.
            is_alone = self._watermark.high == NEVER and ahead.all()
            self._watermark.observe(times if is_alone else times[~ahead], clock)
        self.position = position

    def _holds_before(self, mark: float) -> bool:
        """Whether the segment has events of a window that `mark` would release."""
        pace = self._layout.pace
        return bool(self._segment and self._segment.earliest < (pace.through(mark) + 1) * pace.window_s)

    def _can_stay_open(self, claim: Claim) -> bool:
        """The last claim counts too, since only a report with new records can take one back."""
        furthest = max(max(own.mark, own.idle_at or NEVER) for own in (claim, self._sent))
        return not (self._holds_before(furthest) or (self._segment and self._segment.has_faults))

    def _must_cut(self, claim: Claim, clock: float) -> bool:
        pace, segment, waited_s = self._layout.pace, self._segment, clock - self._sent_at
        if segment is None:
            return False
        if (
            segment.records >= RECORD_LIMIT
            or segment.tally.cells >= CELL_LIMIT
            or len(segment.rejected) >= REJECTION_LIMIT
        ):
            return True
        if waited_s < REPORT_GAP_S:
            return False
        if segment.has_faults and waited_s >= pace.window_s / 300:
            return True
        # A live window's totals leave halfway through the grace, so that a bare claim can close it.
        return claim.idle_at is not None and self._holds_before(claim.mark + pace.grace_s / 2)

    def _must_claim(self, claim: Claim, clock: float, outlook: Outlook | None) -> bool:
        pace, sent = self._layout.pace, self._sent
        # Once events flow again, others must stop passing this source as quiet.
        woke = sent.quiet and not claim.quiet
        if (woke and (outlook is None or outlook.is_replay)) or (
            claim.idle_at and pace.through(claim.mark) > self.released
        ):
            return True
        if clock - self._sent_at < REPORT_GAP_S:
            return False
        if pace.through(claim.mark) > self.released or (
            claim.quiet and claim.mark > sent.mark + pace.grace_s
        ):
            return True
        if self._sent_at == NEVER:
            return True
        if outlook:
            # Without `idle_at`, a claim releases only what its mark has, which is reported already.
            return claim.idle_at is not None and outlook.released_by(claim) > outlook.closed
        # A worker that holds no shard cannot tell when it is awaited.
        quiet_through = [pace.through((c.idle_at or NEVER) - pace.quiet_after_s) for c in (claim, sent)]
        return quiet_through[0] > quiet_through[1] or clock - self._sent_at >= pace.quiet_after_s

    def _cut(self, claim: Claim, clock: float, claim_only: bool = False) -> Cut:
        """With `claim_only`, an empty segment is cut off the front of the open one, which stays."""
        start, watermark = self._bookmark.offset, self._watermark
        if self._segment and not claim_only:
            segment, self._segment, end = self._segment, None, self.position
        else:
            segment, end = self._open(NEVER, clock), start if self._segment else self.position
        intent = replace(self._bookmark, end=end, closed=segment.closed, opened_at=segment.opened_at)
        done = replace(intent, offset=end, end=None, high=watermark.high, high_at=watermark.high_at)
        self._bookmark, self._sent, self._sent_at = done, claim, clock

        shards, progress = self._layout.shards, Progress(done.epoch, done.offset)
        windows = {window: _share(totals, shards) for window, totals in segment.tally.drain().items()}
        reports = [
            Report(
                start,
                claim,
                self._layout.sources,
                {w: shares[shard] for w, shares in windows.items()},
                strays,
            )
            for shard, strays in enumerate(_share(segment.strays, shards))
        ]
        messages = [
            (shard, chunk)
            for shard, report in enumerate(reports)
            for chunk in encode_report(self._source, progress, report)
        ]
        return Cut(intent, segment, messages, done)


def _share(totals: WindowTotals, shards: int) -> list[WindowTotals]:
    """Each shard gets its own zones and all the sensors."""
    shares = [WindowTotals(sensors=totals.sensors) for _ in range(shards)]
    for name, zone in totals.zones.items():
        shares[shard_of(name, shards)].zones[name] = zone
    return shares
