"""Sorts records by time in bounded memory, keeping sorted runs in a temporary file."""

import heapq
from collections.abc import Iterator
from operator import itemgetter
from typing import IO

from msgspec import msgpack

from stream_app.errors import UserError

Timed = tuple[float, str, bytes]
"""A time, a topic and a record's value."""

RUN_BYTES = 96 << 20
_RECORD_OVERHEAD_BYTES = 130
_PAGE_RECORDS = 128
_decode_page = msgpack.Decoder(list[Timed]).decode
_time = itemgetter(0)


class Merge:
    """Records with equal times keep their order."""

    def __init__(self, spill: IO[bytes], run_bytes: int = RUN_BYTES) -> None:
        self._spill, self._run_bytes = spill, run_bytes
        self._held: list[Timed] = []
        self._held_bytes = 0
        self._runs: list[tuple[int, int]] = []

    def add(self, records: list[Timed]) -> None:
        self._held += records
        self._held_bytes += sum([len(record[2]) for record in records]) + _RECORD_OVERHEAD_BYTES * len(
            records
        )
        if self._held_bytes > self._run_bytes:
            self._spill_run()

    def in_order(self) -> Iterator[Timed]:
        self._held.sort(key=_time)
        return heapq.merge(*[self._run(start, end) for start, end in self._runs], self._held, key=_time)

    def _spill_run(self) -> None:
        self._held.sort(key=_time)
        start = self._spill.tell()
        try:
            for first in range(0, len(self._held), _PAGE_RECORDS):
                page = msgpack.encode(self._held[first : first + _PAGE_RECORDS])
                self._spill.write(len(page).to_bytes(4) + page)
            self._spill.flush()
        except OSError as error:
            raise UserError(
                f"Cannot sort the files: {error.strerror}. Set TMPDIR to a folder with room for them uncompressed."
            ) from None
        self._runs.append((start, self._spill.tell()))
        self._held, self._held_bytes = [], 0

    def _run(self, position: int, end: int) -> Iterator[Timed]:
        while position < end:
            self._spill.seek(position)
            size = int.from_bytes(self._spill.read(4))
            position += 4 + size
            yield from _decode_page(self._spill.read(size))
