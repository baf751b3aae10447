"""Brings the counted parts of the input together."""

from collections.abc import Callable, Generator, Set
from contextlib import closing

from stream_app.backtest.ledger import Folded, Ledger
from stream_app.backtest.progress import progress_bar
from stream_app.backtest.spill import Spill
from stream_app.errors import UserError
from stream_app.fold.totals import ALL_ZONES
from stream_app.settings import Settings
from stream_app.summary import Accounting


def gather(
    parts: Generator[Folded, None, None],
    spill: Spill,
    settings: Settings,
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
            check_zone_count(ledger.zones, settings)
            advance(part.size)
            if part.ledger.counted:
                on_events()
    return ledger.accounting()


def check_zone_count(zones: Set[str], settings: Settings) -> None:
    unconfigured = zones - settings.zones.keys() - {ALL_ZONES}
    if len(unconfigured) > settings.max_zones:
        raise UserError(
            f"The input names more than {settings.max_zones:,} zones, such as {min(unconfigured)!r}. "
            "Check what fills the zone field, or raise max_zones."
        )
