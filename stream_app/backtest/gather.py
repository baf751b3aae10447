"""Brings the counted parts of the input together."""

from collections.abc import Callable, Generator
from contextlib import closing

from stream_app.backtest.ledger import Folded, Ledger
from stream_app.backtest.progress import progress_bar
from stream_app.backtest.spill import Spill
from stream_app.summary import Accounting


def gather(
    parts: Generator[Folded, None, None],
    spill: Spill,
    size: int | None,
    progress: bool,
    on_events: Callable[[], object] = lambda: None,
) -> Accounting:
    """Put all totals into `spill`. `on_events` is called after each part that has events."""
    ledger = Ledger()
    with closing(parts), progress_bar("Reading", size, progress) as advance:
        for part in parts:
            spill.add(part.totals)
            ledger.merge(part.ledger)
            advance(part.size)
            if part.ledger.counted:
                on_events()
    return ledger.accounting()
