"""Reads log files in chunks, whole or in pieces."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stream_app.read.clock import EARLIEST_REAL_TIME, FileClock
from stream_app.read.event import Reading, Rejection
from stream_app.read.event_csv import EventRows, layout_for, refuse_unmapped_table
from stream_app.read.headed_logs import HeadedLog, begins_with_header
from stream_app.read.lines import Block, can_reread, is_plain, read_blocks
from stream_app.read.origin import Origin
from stream_app.read.reader import Reader
from stream_app.read.tables import HEADER_SEARCH_LINES, Header, as_header, with_whole_rows
from stream_app.settings import Settings

PIECE_BYTES = 16 << 20
NO_TIME = "the line holds no time; save the log with its syslog headers"


class Chunk(NamedTuple):
    """Consecutive lines of a file. `reading` refers to them by their index, and leaves out blank ones."""

    lines: list[bytes]
    first_line: int
    reading: Reading
    bytes_read: int
    """Of the file on disk, so far."""
    needs_header: bool
    """Whether the lines were read with the help of a header line."""


class Piece(NamedTuple):
    """A part of a file that another process can read on its own."""

    path: Path
    size: int
    """Bytes on disk; the sizes of a file's pieces add up to its own."""
    start: int | None = None
    """None for the whole file."""
    first_line: int = 1


def read_file(path: Path, settings: Settings, clock: FileClock | None = None) -> Iterator[Chunk]:
    """`-` is standard input. Raises `UserError` where the file as a whole cannot be read."""
    file = _File(path, settings, clock)
    blocks = read_blocks(path)
    yield from file.chunks(chain(file.find_header(blocks), blocks), 1)


def dated_only(reading: Reading) -> Reading:
    """Rejects the events that hold no time: with the file's date, they would all fall into one window."""
    if not reading.undated:
        return reading
    events = reading.events.where(~np.isin(reading.events.line, reading.undated))
    rejected = reading.rejected + [Rejection(line, "time", NO_TIME) for line in reading.undated]
    return Reading(events, reading.ignored, sorted(rejected, key=attrgetter("line")), reading.formats)


def pieces(path: Path, settings: Settings) -> Iterator[Piece]:
    """A file that is compressed, or whose lines need a header, is one piece."""
    size = path.stat().st_size if can_reread(path) else 0
    file = _File(path, settings)
    if size <= PIECE_BYTES or not is_plain(path) or (file.find_header(read_blocks(path)) and file.rows):
        yield Piece(path, size)
        return
    start, first_line, lines = 0, 1, 0
    with path.open("rb") as raw:
        while data := raw.read(PIECE_BYTES):
            lines += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            cut = data.rfind(b"\n") + 1
            end = raw.tell() - len(data) + cut
            if cut and end < size and not file.touches_repeated_hour(data[max(0, cut - 65_536) : cut]):
                yield Piece(path, end - start, start, first_line)
                start, first_line = end, lines + 1
    yield Piece(path, size - start, start, first_line)


def read_piece(piece: Piece, settings: Settings) -> Iterator[Chunk]:
    if piece.start is None:
        return read_file(piece.path, settings)
    blocks = read_blocks(piece.path, piece.start, piece.size)
    return _File(piece.path, settings).chunks(blocks, piece.first_line)


class _File:
    def __init__(self, path: Path, settings: Settings, clock: FileClock | None = None) -> None:
        self._path, self._settings = path, settings
        self._reader = Reader(settings, clock or FileClock(settings))
        self._modified = path.stat().st_mtime if can_reread(path) else 0
        self.rows: EventRows | HeadedLog | None = None
        self._header_lines = 0

    def _arrival(self) -> float:
        return self._modified if self._modified > EARLIEST_REAL_TIME else time.time()

    def find_header(self, blocks: Iterator[Block]) -> list[Block]:
        """Looks until a line is an event or a header, and returns the blocks that this took."""
        taken: list[Block] = []
        unknown: list[bytes] = []
        probe = Reader(self._settings)

        def lines() -> Iterator[bytes]:
            for block in blocks:
                taken.append(block)
                yield from block.lines

        for number, line in enumerate(lines()):
            reading = probe.read([line], self._arrival())
            if len(reading.events) or line.lstrip().startswith(b"{"):
                return taken
            if any(rejection.cause in ("unknown_format", "binary") for rejection in reading.rejected):
                unknown.append(line)
                if self._take_as_header(line):
                    self._header_lines = number + 1
                    return taken
            elif unknown and line.strip():
                unknown.append(line)
            if number >= HEADER_SEARCH_LINES:
                break
        refuse_unmapped_table(unknown, self._path)
        return taken

    def _take_as_header(self, line: bytes) -> bool:
        recogniser = self._reader.recogniser

        def has_time(header: Header) -> bool:
            layouts = [*recogniser.layouts, recogniser.native]
            return any(all(map(header.has, layout.time_sources)) for layout in layouts)

        if begins_with_header(line):
            self.rows = HeadedLog()
        elif (header := as_header(line, has_time)) and (layout := layout_for(header, recogniser, self._path)):
            self.rows = EventRows(header, layout, self._path)
        return self.rows is not None

    def touches_repeated_hour(self, data: bytes) -> bool:
        """Only the lines before tell which pass through that hour a line is in, so no piece may start there."""
        clock = FileClock(self._settings)
        Reader(self._settings, clock).read(data.split(b"\n"), self._arrival())
        return bool(clock.in_repeated_hour)

    def chunks(self, blocks: Iterable[Block], first_line: int) -> Iterator[Chunk]:
        if isinstance(self.rows, EventRows):
            blocks = with_whole_rows(blocks, self.rows.header.separator)
        for lines, bytes_read in blocks:
            reading = self._read(lines, first_line)
            reading.rejected = [r for r in reading.rejected if r.cause != "empty" or lines[r.line].strip()]
            yield Chunk(lines, first_line, reading, bytes_read, self.rows is not None)
            first_line += len(lines)

    def _read(self, lines: list[bytes], first_line: int) -> Reading:
        if self.rows is None:
            return self._reader.read(lines, self._arrival())
        origin = Origin(self._reader.clock, self._arrival())
        batch = self._reader.new_batch(len(lines), origin.arrival)
        if isinstance(self.rows, HeadedLog):
            self.rows.read(lines, batch, origin)
        else:
            self.rows.read(lines, min(max(self._header_lines + 1 - first_line, 0), len(lines)), batch, origin)
        return batch.reading()
