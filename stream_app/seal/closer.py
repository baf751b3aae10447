"""Decides when windows close. Every decision follows from the totals topic alone, so recovery repeats it."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from msgspec import Struct

from stream_app.fold.totals import WindowTotals
from stream_app.fold.windows import NEVER, OpenWindows
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Claim, Progress, Report, Source

LAGS_KEPT = 32


class Lag(NamedTuple):
    """At the clock time `at`, the most advanced source was `seconds` behind the clock."""

    at: float
    seconds: float


class Outlook(NamedTuple):
    """What a closer lets the sources in its process know."""

    pace: Pace
    closed: int
    lags: tuple[Lag, ...]

    @property
    def is_replay(self) -> bool:
        """No source has ever been within the grace of the clock."""
        return not self.lags or self.lags[-1].seconds > self.pace.grace_s

    def released_by(self, claim: Claim) -> int:
        """The last window that a source with this claim no longer holds back.

        An idle source keeps pace with the clock, as far behind it as the best source has been. One that
        still has events is only overruled like that when the deployment is live.
        """
        time = claim.mark
        if claim.idle_at is not None:
            then = claim.idle_at - self.pace.quiet_after_s
            lag_s = next((lag.seconds for lag in reversed(self.lags) if lag.at <= then), None)
            if lag_s is not None and (claim.quiet or lag_s <= self.pace.grace_s):
                time = max(time, then - lag_s)
        return self.pace.through(time)


class Standing(NamedTuple):
    progress: Progress
    released: int


class Snapshot(Struct, array_like=True):
    """A closer without its totals. From here, every window after `touched` is rebuilt in full."""

    position: int = 0
    """The next offset to read on the totals topic."""
    touched: int = NEVER
    closed: int = NEVER
    last_busy: int = NEVER
    started_ms: int | None = None
    """When the deployment first started."""
    lags: tuple[Lag, ...] = ()
    standings: list[tuple[Source, Standing]] = []


class Closer:
    def __init__(self, pace: Pace, snapshot: Snapshot) -> None:
        self._pace = pace
        self._windows = OpenWindows(closed=snapshot.closed, last_busy=snapshot.last_busy)
        if snapshot.touched > snapshot.closed:
            self._windows.add(snapshot.touched, WindowTotals())
        self._lags, self._standings = snapshot.lags, dict(snapshot.standings)
        self._touched, self.started_ms = snapshot.touched, snapshot.started_ms
        self._awaited: dict[str, int] = {}

    @property
    def closed(self) -> int:
        return self._windows.closed

    @property
    def outlook(self) -> Outlook:
        return Outlook(self._pace, self.closed, self._lags)

    def snapshot(self, position: int) -> Snapshot:
        windows, standings = self._windows, list(self._standings.items())
        touched = max(self._touched, windows.closed)
        return Snapshot(
            position, touched, windows.closed, windows.last_busy, self.started_ms, self._lags, standings
        )

    def accept(self, source: Source, progress: Progress, report: Report) -> dict[int, WindowTotals]:
        """Take in a report's claim, and return its totals unless they have been seen before."""
        known = self._standings.get(source)
        if known and progress < known.progress:
            return {}
        self.started_ms = min(self.started_ms or progress.epoch, progress.epoch)
        self._awaited = report.sources
        self._note_lag(report.claim)
        released = self.outlook.released_by(report.claim)
        if known and progress == known.progress:
            # With no new record behind it, a lower claim can only be a stalled owner's.
            self._standings[source] = Standing(progress, max(released, known.released))
            return {}
        self._standings[source] = Standing(progress, released)
        self.add_strays(report.strays)
        return report.windows

    def add(self, window: int, totals: WindowTotals) -> None:
        self._touched = max(self._touched, window)
        self._windows.add(window, totals)

    def add_strays(self, strays: WindowTotals) -> None:
        if strays.sensors and self._windows.last_busy != NEVER:
            self.add(self.closed + 1, strays)

    def close(self) -> Iterator[tuple[int, WindowTotals]]:
        """Close every window that no source holds back any more."""
        sources = (Source(topic, i) for topic, count in self._awaited.items() for i in range(count))
        releases = (self._standings[s].released if s in self._standings else NEVER for s in sources)
        # Before the first event there is nothing to publish, and nothing to gain by making events late.
        if self._touched != NEVER:
            yield from self._windows.close_through(min(releases, default=NEVER))

    def _note_lag(self, claim: Claim) -> None:
        lag = Lag(ceil(claim.marked_at), max(0, claim.marked_at - claim.mark))
        if claim.mark > NEVER and (not self._lags or lag.seconds < self._lags[-1].seconds):
            self._lags = (*(known for known in self._lags[1 - LAGS_KEPT :] if known.at < lag.at), lag)
