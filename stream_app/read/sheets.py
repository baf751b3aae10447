"""A small CSV file read whole, in which any fault is an error that names its line."""

import json
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stream_app.errors import UserError
from stream_app.read import columns
from stream_app.read.clock import LATEST_TIME, FileClock
from stream_app.read.lines import Block, name_of, read_blocks
from stream_app.read.stamps import Spelling
from stream_app.read.tables import HEADER_SEARCH_LINES, Header, as_header, date_order_of, with_whole_rows
from stream_app.read.values import Unreadable, quoted
from stream_app.settings import Settings
from stream_app.settings.inputs import LayoutSettings

_YEAR_1900 = -2_208_988_800


class _ByZone(FileClock):
    """Each zone's rows pass through the repeated hour on their own, but a zone is no sensor."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.model_copy(update={"sensors": {}}))
        self._taken: dict[tuple[str | None, float], float] = {}

    def _choose(self, first: float, second: float, sensor: str | None, arrival: float) -> float:
        """A time that a zone has had already means the other pass, however the rows are ordered."""
        taken = self._taken.get((sensor, first))
        chosen = super()._choose(first, second, sensor, arrival) if taken is None else first + second - taken
        self._taken[sensor, first] = chosen
        return chosen


class Sheet:
    def __init__(
        self, path: Path, settings: Settings, choices: Sequence[tuple[LayoutSettings, list[str]]], needs: str
    ) -> None:
        """Takes the first of the `choices` whose columns a header has; `needs` says which are expected."""
        self.name, self._settings = name_of(path), settings
        lines = [line for block in read_blocks(path) for line in block.lines]
        self._first, self.header, self.layout = self._find_header(lines, choices, needs)
        below = with_whole_rows([Block(lines[self._first :], 0)], self.header.separator)
        self._rows = self.header.rows([line for block in below for line in block.lines])
        for line, problem in self._rows.faults.items():
            raise UserError(f"{self.name} line {self._first + line + 1}: {problem}.")

    def _find_header(
        self, lines: list[bytes], choices: Sequence[tuple[LayoutSettings, list[str]]], needs: str
    ) -> tuple[int, Header, LayoutSettings]:
        for number, line in enumerate(lines[:HEADER_SEARCH_LINES], 1):
            for layout, names in choices:
                if header := as_header(line, lambda header: all(map(header.has, names))):  # noqa: B023
                    return number, header, layout
        first = next((line for line in lines if line.strip()), None)
        found = f"It begins with {quoted(first.decode(errors='replace'))}." if first else "It is empty."
        raise UserError(f"{self.name} needs a header line with the columns {needs}. {found}")

    def __len__(self) -> int:
        return len(self._rows.lines)

    def line(self, row: int) -> int:
        return self._first + self._rows.lines[row] + 1

    def error(self, row: int, problem: object) -> UserError:
        return UserError(f"{self.name} line {self.line(row)}: {problem}.")

    def column(self, name: str) -> list[str]:
        """Empty texts where there is no such column."""
        index = self.header.place(name)
        return [""] * len(self) if index is None else self._rows.column(index)

    def zones(self, name: str) -> list[str]:
        """Names that differ only in letter case are one zone, spelled as in the settings or as most rows do."""
        cells = self.column(name)
        spellings: dict[str, str] = {}
        for zone in [*self._settings.zones, *(cell for cell, _ in Counter(cells).most_common())]:
            spellings.setdefault(_folded(zone), zone)
        meant = {
            cell: cell if cell in self._settings.zones else spellings[_folded(cell)] for cell in set(cells)
        }
        return [meant[cell] for cell in cells]

    def times(self, zones: Sequence[str | None], *sources: list[str]) -> list[NDArray[np.float64]]:
        """Epoch seconds from each group of columns; all of them share one order of day and month."""
        stamps = [self.header.stamps(self._rows, names) for names in sources]
        spelling = Spelling(self.layout.date_order, self.layout.time_format)
        if not any(spelling):
            every = (stamp for column in stamps for stamp in column)
            spelling = Spelling(date_order_of(every, self.name, json.dumps(", ".join(sources[0]))))
        arrival = np.full(len(self), time.time())
        faults: columns.Faults = {}
        found = [columns.times(s, zones, arrival, _ByZone(self._settings), spelling, faults) for s in stamps]
        for column in found:
            for row in np.flatnonzero((column < _YEAR_1900) | (column > LATEST_TIME)).tolist():
                faults.setdefault(row, Unreadable("the time is before 1900 or thousands of years ahead"))
        if faults:
            raise self.error(min(faults), faults[min(faults)])
        return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
