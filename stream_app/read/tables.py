"""CSV as people save it: any separator and letter case, titles above the header, and empty rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from stream_app.errors import UserError
from stream_app.read.lines import Block
from stream_app.read.stamps import TIME_OF_DAY, DateOrder, day_and_month
from stream_app.read.values import LINE_LIMIT_BYTES, Unreadable, quoted

HEADER_SEARCH_LINES = 50
CELL_LINES_LIMIT = 100

_SEPARATORS = ",;\t|"
_SERIAL_DAY = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?", re.ASCII)
_SERIAL_DAY_ZERO = datetime(1899, 12, 30)


def column_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().lstrip("\ufeff#").strip().strip('"').lower())


class Rows(NamedTuple):
    """What some lines hold; `lines` and the keys of `faults` are indexes into them."""

    lines: list[int]
    cells: list[list[str]]
    faults: dict[int, Unreadable]
    remarks: list[int]
    """Comments, empty rows, and the header again where files were joined."""

    def column(self, index: int) -> list[str]:
        return [row[index].strip() for row in self.cells]


class Header(NamedTuple):
    titles: list[str]
    """As written."""
    names: list[str]
    separator: str

    def place(self, name: str) -> int | None:
        name = column_name(name)
        if self.names.count(name) > 1:
            raise UserError(f"Two columns are named {quoted(name)}. Rename or remove one of them.")
        return self.names.index(name) if name in self.names else None

    def has(self, name: str) -> bool:
        return column_name(name) in self.names

    def stamps(self, rows: Rows, names: Sequence[str]) -> list[str]:
        """Times from one column, or from a date and a time that stand apart."""
        parts = [rows.column(index) for name in names if (index := self.place(name)) is not None]
        date = self.place("date")
        if len(parts) == 1 and date is not None and any(map(TIME_OF_DAY.match, parts[0][:20])):
            parts.insert(0, rows.column(date))
        stamps = parts[0] if len(parts) == 1 else [" ".join(row).strip() for row in zip(*parts, strict=True)]
        if all(_SERIAL_DAY.fullmatch(stamp) for stamp in stamps if stamp):
            return [stamp and _from_serial_day(stamp) for stamp in stamps]
        return stamps

    def rows(self, lines: Sequence[bytes]) -> Rows:
        """Blank lines are left out, and short rows filled up."""
        width, found = len(self.names), Rows([], [], {}, [])
        try:
            cells: Sequence[list[str] | None] = list(_cells(map(bytes.decode, lines), self.separator))
        except (ValueError, csv.Error):
            cells = []
        if len(cells) != len(lines):
            cells = [self._alone(line, row, found.faults) for row, line in enumerate(lines)]
        first_title = self.titles[0]
        for line, row in enumerate(cells):
            if row is None:
                continue
            if len(row) != width or row[0] == first_title or row[0][:1] in ("", "#", " ", "\ufeff"):
                if not "".join(row).strip() or row[0].startswith("#") or self._is_header(row):
                    found.remarks.extend([line] if lines[line].strip() else [])
                    continue
                if "".join(row[width:]).strip():
                    found.faults[line] = Unreadable(
                        f"the row has {len(row)} cells and the header {width}; "
                        f"put quotes round a value that holds {self.separator!r}"
                    )
                    continue
                row += [""] * (width - len(row))
            found.lines.append(line)
            found.cells.append(row)
        return found

    def _is_header(self, row: list[str]) -> bool:
        return [column_name(cell) for cell in row] == self.names

    def _alone(self, line: bytes, row: int, faults: dict[int, Unreadable]) -> list[str] | None:
        try:
            if len(line) <= LINE_LIMIT_BYTES:
                return next(_cells([line.decode()], self.separator))
            faults[row] = Unreadable(f"the row is longer than {LINE_LIMIT_BYTES:,} bytes", "oversized")
        except UnicodeDecodeError:
            faults[row] = Unreadable("the row is not UTF-8; save the file as CSV in UTF-8", "binary")
        except csv.Error as error:
            faults[row] = Unreadable(f"the row is not valid CSV ({error}); check its quotes")
        return None


def _cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _from_serial_day(stamp: str) -> str:
    """Spreadsheets count days, and show the count where a cell has lost its date format."""
    return str(_SERIAL_DAY_ZERO + timedelta(seconds=round(float(stamp.replace(",", ".")) * 86_400)))


def as_header(line: bytes, suits: Callable[[Header], bool]) -> Header | None:
    """The line as a header that `suits`, under the separator that gives it the most columns."""
    headers = []
    for separator in _SEPARATORS:
        try:
            text = line.decode(errors="replace")
            titles = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
        except csv.Error:
            continue
        headers.append(Header(titles, [column_name(title) for title in titles], separator))
    return max(filter(suits, headers), key=lambda header: len(header.names), default=None)


def with_whole_rows(blocks: Iterable[Block], separator: str) -> Iterator[Block]:
    """Joins the lines of a quoted cell into its first, and blanks the rest, so that lines keep their numbers."""
    held: list[bytes] = []
    bytes_read = 0
    for block in blocks:
        lines, bytes_read = held + block.lines, block.bytes_read
        done = _join_cells(lines, separator, more_to_come=True)
        held = lines[done:]
        if done:
            yield Block(lines[:done], bytes_read)
    if held:
        _join_cells(held, separator, more_to_come=False)
        yield Block(held, bytes_read)


def _join_cells(lines: list[bytes], separator: str, more_to_come: bool) -> int:
    """Returns how many lines are settled; a quote that is never closed costs only its own line."""
    if b'"' not in b"".join(lines):
        return len(lines)
    odd = [row for row, line in enumerate(lines) if line.count(b'"') % 2]
    for first, last in zip(odd, [*odd[1:], None], strict=False):
        if not lines[first] or _is_one_row(lines[first], separator):
            continue
        if last is None:
            return first if more_to_come and len(lines) - first < CELL_LINES_LIMIT else len(lines)
        if last - first < CELL_LINES_LIMIT and _is_one_row(
            row := b"\n".join(lines[first : last + 1]), separator
        ):
            lines[first : last + 1] = [row, *[b""] * (last - first)]
    return len(lines)


def _is_one_row(text: bytes, separator: str) -> bool:
    try:
        return len(list(_cells([text.decode(errors="replace")], separator))) == 1
    except csv.Error:
        return False


def date_order_of(stamps: Iterable[str], file_name: str, time_setting: str) -> DateOrder | None:
    """The order that some date in the file proves, as 25/03 does. Raises if it matters and none does."""
    doubtful = None
    for stamp in stamps:
        first, second = day_and_month(stamp) or (0, 0)
        if (first > 12) != (second > 12):
            return "dmy" if first > 12 else "mdy"
        if doubtful is None and first != second and first <= 12:
            doubtful = stamp
    if doubtful:
        raise UserError(
            f"In {file_name}, the date {quoted(doubtful)} could have the day or the month first, and no other "
            f"date settles it. Say which in the settings:\n\n[layouts.mine]\ntime = {time_setting}\n"
            'date_order = "dmy"  # or "mdy"'
        )
    return None
