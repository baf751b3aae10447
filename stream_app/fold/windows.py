"""Open windows, and the order in which they close. Window `n` starts `n` window lengths after 1970."""

from collections.abc import Iterator

from msgspec import Struct

from stream_app.fold.totals import WindowTotals

NEVER = -(10**12)
"""Before every window and every time."""
EMPTY_RUN_LIMIT = 1000


class OpenWindows(Struct):
    """Merges totals until their window closes."""

    pending: dict[int, WindowTotals] = {}
    closed: int = NEVER
    last_busy: int = NEVER

    def add(self, window: int, totals: WindowTotals) -> None:
        self.pending.setdefault(window, WindowTotals()).merge(totals)

    def close_through(self, last: int) -> Iterator[tuple[int, WindowTotals]]:
        """Close windows in order, empty ones included, but skip the rest of a very long silence."""
        while self.closed < last:
            window = self.closed + 1
            if window in self.pending:
                self.last_busy = window
            elif self.last_busy == NEVER or window > self.last_busy + EMPTY_RUN_LIMIT:
                self.closed = min(last, min(self.pending, default=last + 1) - 1)
                continue
            self.closed = window
            yield window, self.pending.pop(window, WindowTotals())
