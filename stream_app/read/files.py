"""Reads log files in chunks."""

import csv
import gzip
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import orjson

from stream_app.read.event import Reading
from stream_app.read.reader import Reader
from stream_app.settings import Settings


class Chunk(NamedTuple):
    """Consecutive lines of a file; `reading` refers to them by their index in `lines`."""

    lines: list[bytes]
    first_line: int
    reading: Reading
    bytes_read: int


class Piece(NamedTuple):
    """A part of a file that another process can read on its own."""

    path: Path
    size: int
    """Bytes on disk; the sizes of a file's pieces add up to its own."""


def pieces(path: Path, settings: Settings) -> Iterator[Piece]:
    yield Piece(path, path.stat().st_size)


def read_piece(piece: Piece, settings: Settings) -> Iterator[Chunk]:
    return read_file(piece.path, settings)


def read_file(path: Path, settings: Settings) -> Iterator[Chunk]:
    reader, first = Reader(settings), 1
    with path.open("rb") as raw:
        file = gzip.open(raw) if path.suffix == ".gz" else raw  # noqa: SIM115
        header = next(csv.reader([file.readline().decode()])) if ".csv" in path.suffixes else None
        first += bool(header)
        while lines := [line.rstrip() for line in islice(file, 5000)]:
            records = lines
            if header:
                rows = csv.reader(map(bytes.decode, lines))
                records = [orjson.dumps(dict(zip(header, row, strict=False))) for row in rows]
            yield Chunk(lines, first, reader.read(records, time.time()), raw.tell())
            first += len(lines)
