"""Sorts window totals on disk, so that input can be in any order and larger than memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from msgspec import msgpack

from stream_app.errors import UserError
from stream_app.fold.totals import WindowTotals
from stream_app.fold.windows import EMPTY_RUN_LIMIT, OpenWindows

Packed = list[tuple[int, bytes]]
"""Partial totals by window."""

_decode = msgpack.Decoder(WindowTotals).decode


def pack(windows: dict[int, WindowTotals]) -> Packed:
    return [(window, msgpack.encode(totals)) for window, totals in windows.items()]


class Spill:
    """Takes partial totals in any order, and gives whole windows in time order."""

    def __init__(self) -> None:
        # Without a name, SQLite uses a temporary file that vanishes however the process ends.
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE part (number INTEGER, totals BLOB);"
            "CREATE INDEX by_number ON part (number);"
        )

    def close(self) -> None:
        self._db.close()

    def add(self, parts: Iterable[tuple[int, bytes]]) -> None:
        try:
            self._db.executemany("INSERT INTO part VALUES (?, ?)", parts)
        except sqlite3.OperationalError as error:
            raise UserError(
                f"Cannot store the window totals: {error}. Set TMPDIR to a folder with more room."
            ) from None

    def count_windows(self) -> int:
        """How many windows `windows` gives."""
        return 1 + sum(min(after - before, EMPTY_RUN_LIMIT + 1) for before, after in self._neighbours())

    def silences(self, window_s: int) -> list[tuple[float, float]]:
        """The spans without events that are too long to be replayed whole."""
        return [
            ((before + 1) * window_s, after * window_s)
            for before, after in self._neighbours()
            if after - before > EMPTY_RUN_LIMIT + 1
        ]

    def windows(self) -> Iterator[tuple[int, WindowTotals]]:
        """Close the windows as a worker does, from the first event's through the last event's."""
        open_windows = OpenWindows()
        rows = self._db.execute("SELECT number, totals FROM part ORDER BY number, rowid")
        for window, parts in groupby(rows, itemgetter(0)):
            for _, packed in parts:
                open_windows.add(window, _decode(packed))
            yield from open_windows.close_through(window)

    def _neighbours(self) -> Iterator[tuple[int, int]]:
        rows = self._db.execute("SELECT DISTINCT number FROM part ORDER BY number")
        return pairwise(map(itemgetter(0), rows))
