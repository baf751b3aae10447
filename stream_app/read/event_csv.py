"""Events as CSV, under the native column names or a layout's."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from stream_app.errors import UserError
from stream_app.read.batch import Batch
from stream_app.read.layouts import Layout
from stream_app.read.lines import can_reread, name_of, read_blocks
from stream_app.read.origin import Origin
from stream_app.read.recognise import Recogniser
from stream_app.read.stamps import day_and_month
from stream_app.read.tables import Header, as_header, column_name, date_order_of

NAME = "csv"

_LIKELY_NAMES = {
    "src_ip": r"(src|source|client|attacker)_?(ip|addr|address|str)?",
    "dst_ip": r"(dst|dest|destination|target)_?(ip|addr|address|str)?",
    "dst_port": r"(dst|dest|destination|d)?_?(port|pt)",
    "protocol": r"proto(col)?|transport",
    "action": r"action|verdict|disposition",
    "severity": r"severity|priority|level",
    "signature": r"signature|rule(_name)?|message|msg",
    "sensor": r"sensor|device|host(name)?",
}
_DATE = re.compile(r"\d{1,4}[./-]\w{1,9}[./-]\d{1,4}|.*\d:\d\d|1\d{9}(\d{3})?\b")


def layout_for(header: Header, recogniser: Recogniser, path: Path) -> Layout | None:
    """The layout that names most of the header's columns, or the native one."""
    dated = [layout for layout in recogniser.layouts if all(map(header.has, layout.time_sources))]
    if whole := [layout for layout in dated if all(map(header.has, layout.named))]:
        return max(whole, key=lambda layout: len(layout.named))
    for layout in dated:
        missing = [name for name in layout.named if not header.has(name)]
        if not header.has("time") or 2 * len(missing) < len(layout.named):
            raise UserError(
                f"layouts.{layout.name} names {', '.join(missing)}, but the columns of {name_of(path)} are "
                f"{_listed(header)}. Correct the layout."
            )
    if not header.has("time"):
        return None
    # Read as native events, these would silently lose their addresses, and so their zones.
    unmapped = [field for field, _ in _guesses(header, "time") if not header.has(field)]
    if (
        len(unmapped) > 1
        and {"src_ip", "dst_ip"} & {*unmapped}
        and not any(map(header.has, ("src_ip", "dst_ip")))
    ):
        raise _needs_layout(header, "time", path, "neither `src_ip` nor `dst_ip`")
    return recogniser.native


def refuse_unmapped_table(lines: Sequence[bytes], path: Path) -> None:
    """Where lines in no known format are a header and its rows, say which settings would read them."""
    for line, below in pairwise(lines):
        header = as_header(
            line, lambda h: len(h.names) > 1 and all(map(_is_name, h.titles)) and all(h.names[:2])
        )
        if header and (time := _dated_column(header, below)):
            _refuse_series(header, path)
            raise _needs_layout(header, time, path, "no `time` column")


def _refuse_series(header: Header, path: Path) -> None:
    fields = {field for field, _ in _guesses(header, "time")}
    if header.has("value") and fields <= {"time", "sensor"} and not any(map(header.has, ("kind", "count"))):
        raise UserError(f"{name_of(path)} holds values, not events. Use `sitcast backtest --series` for it.")


def _needs_layout(header: Header, time: str, path: Path, lack: str) -> UserError:
    return UserError(
        f"{name_of(path)} has {lack}; its columns are {_listed(header)}. "
        "Say what they hold in the settings (sitcast.toml), for example:\n\n[layouts.mine]\n"
        + "".join(f"{field} = {json.dumps(title.strip())}\n" for field, title in _guesses(header, time))
        + '\nAdd zone = "COLUMN" for one zone for each value of a column. docs/inputs.md has all the keys.'
    )


def _dated_column(header: Header, line: bytes) -> str | None:
    cells = next(iter(header.rows([line]).cells), [])
    return next((title for title, cell in zip(header.titles, cells, strict=False) if _DATE.match(cell)), None)


def _guesses(header: Header, time: str) -> Iterator[tuple[str, str]]:
    yield "time", time
    for field, pattern in _LIKELY_NAMES.items():
        if title := next(
            (title for title in header.titles if re.fullmatch(pattern, column_name(title))), None
        ):
            yield field, title


def _is_name(title: str) -> bool:
    return re.fullmatch(r"\s*(?:[^\W\d]|[@#])[^={}]{0,63}|\s*", title) is not None


def _listed(header: Header) -> str:
    return ", ".join(
        json.dumps(title.strip(), ensure_ascii=not title.isprintable()) for title in header.titles
    )


class EventRows:
    """Reads the lines below a header."""

    def __init__(self, header: Header, layout: Layout, path: Path) -> None:
        if not layout.named[1:]:
            _refuse_series(header, path)
        self.header, self._layout, self._path = header, layout, path
        self._spelling = layout.spelling
        self._order_known = any(layout.spelling)
        indexes = {field: header.place(source) for field, source in layout.sources.items()}
        self._indexes = {field: index for field, index in indexes.items() if index is not None}

    def read(self, lines: Sequence[bytes], first: int, batch: Batch, origin: Origin) -> None:
        """`first` is the index of the first line that is below the header."""
        rows = self.header.rows(lines[first:])
        origin.format = NAME
        for line in [
            *(line for line in range(first) if lines[line].strip()),
            *(first + r for r in rows.remarks),
        ]:
            batch.add(line, None, origin)
        for line, problem in rows.faults.items():
            batch.reject(first + line, problem, origin)
        if rows.lines:
            raw = {field: rows.column(index) for field, index in self._indexes.items()}
            raw["time"] = self.header.stamps(rows, self._layout.time_sources)
            self._settle_date_order(raw["time"])
            batch.add_columns(np.array(rows.lines) + first, raw, self._layout, self._spelling)

    def _settle_date_order(self, stamps: list[str]) -> None:
        if not self._order_known and any(map(day_and_month, stamps[:100])):
            sources = self._layout.time_sources
            setting = json.dumps(sources if len(sources) > 1 else sources[0])
            everywhere = self._all_stamps() if can_reread(self._path) else stamps
            order = date_order_of(everywhere, name_of(self._path), setting)
            self._spelling = self._spelling._replace(date_order=order)
            self._order_known = bool(order) or can_reread(self._path)

    def _all_stamps(self) -> Iterator[str]:
        for block in read_blocks(self._path):
            yield from self.header.stamps(self.header.rows(block.lines), self._layout.time_sources)
