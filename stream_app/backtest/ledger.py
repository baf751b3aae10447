"""Counts batches into window totals, and keeps the account of what became of every line."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from stream_app.backtest.spill import Packed, pack
from stream_app.fold.placement import IGNORED_TIER, Placer
from stream_app.fold.tally import Tally
from stream_app.fold.totals import add_counts
from stream_app.read.event import Events, Rejection
from stream_app.settings import Settings
from stream_app.summary import Accounting, Example, RejectedCause

LINES_PER_PART = 100_000
"""Totals leave memory after about this many lines."""
EXAMPLES_PER_CAUSE = 3
EXAMPLE_BYTES = 300


class Ledger(Struct):
    """Lines by outcome, with the first examples of each cause of rejection."""

    counted: int = 0
    ignored: int = 0
    events: int = 0
    rejected: dict[str, int] = {}
    examples: dict[str, list[Example]] = {}
    zones: set[str] = set()

    def merge(self, later: "Ledger") -> None:
        self.counted += later.counted
        self.ignored += later.ignored
        self.events += later.events
        add_counts(self.rejected, later.rejected.items())
        self.zones |= later.zones
        for cause, examples in later.examples.items():
            self.examples[cause] = [*self.examples.get(cause, []), *examples][:EXAMPLES_PER_CAUSE]

    def accounting(self) -> Accounting:
        causes = sorted(self.rejected, key=lambda cause: (-self.rejected[cause], cause))
        return Accounting(
            lines=self.counted + self.ignored + sum(self.rejected.values()),
            counted=self.counted,
            ignored=self.ignored,
            rejected=sum(self.rejected.values()),
            events=self.events,
            rejections=[RejectedCause(c, self.rejected[c], self.examples[c]) for c in causes],
        )


class Folded(NamedTuple):
    """A part of the input, counted."""

    totals: Packed
    ledger: Ledger
    size: int
    """How far it moves the progress bar."""


class Folder:
    """The worker's counting step, except that no event is late."""

    def __init__(self, settings: Settings) -> None:
        self._placer = Placer(settings)
        self._tally = Tally(self._placer, settings.window_s)
        self._ledger = Ledger()

    def count(self, events: Events, keep: NDArray[np.bool_]) -> None:
        ignored_lines = ignored_events = self._tally.add(events, keep)
        lines, kept_events = int(keep.sum()), int(events.count[keep].sum())
        if ignored_events and kept_events != lines:
            ignored_lines = int((self._placer.place(events).tier[keep] == IGNORED_TIER).sum())
        self._ledger.counted += lines - ignored_lines
        self._ledger.ignored += ignored_lines
        self._ledger.events += kept_events - ignored_events

    def account(
        self, ignored: int, rejections: list[Rejection], source: Callable[[int], tuple[str, bytes | None]]
    ) -> None:
        """Note the lines that are not counted; `source` gives the origin and text of a batch's line."""
        self._ledger.ignored += ignored
        for rejection in sorted(rejections, key=attrgetter("line")):
            add_counts(self._ledger.rejected, [(rejection.cause, 1)])
            examples = self._ledger.examples.setdefault(rejection.cause, [])
            if len(examples) < EXAMPLES_PER_CAUSE:
                origin, line = source(rejection.line)
                raw = (line or b"")[:EXAMPLE_BYTES].decode(errors="backslashreplace").rstrip("\r\n")
                examples.append(Example(origin, rejection.reason, raw))

    def drain(self, size: int) -> Folded:
        ledger, self._ledger = self._ledger, Ledger()
        windows = self._tally.drain()
        ledger.zones = {zone for totals in windows.values() for zone in totals.zones}
        return Folded(pack(windows), ledger, size)
