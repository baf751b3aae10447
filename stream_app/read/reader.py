"""Reads a batch of records: EVE and native events together, as columns, and other lines one by one."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import TypeVar

import numpy as np
from msgspec import DecodeError
from numpy.typing import NDArray

from stream_app.read.batch import Batch
from stream_app.read.clock import Clock
from stream_app.read.event import Reading
from stream_app.read.formats import eve
from stream_app.read.layouts import NativeEvent, native_columns
from stream_app.read.objects import decoder
from stream_app.read.origin import Origin
from stream_app.read.recognise import NOT_SIMPLY_NATIVE, Recogniser, foreign_fields
from stream_app.read.values import LINE_LIMIT_BYTES, Unreadable
from stream_app.read.vocabulary import Vocabularies
from stream_app.settings import Settings

Decoded = TypeVar("Decoded")
Lines = NDArray[np.int64]
"""Indexes into a batch."""

_EVE_MARK, _NATIVE_MARK = b"event_type", b'time"'
_PADDING = " \t\r\n\x00\ufeff"


class Reader:
    def __init__(self, settings: Settings, clock: Clock | None = None) -> None:
        self.clock = clock or Clock(settings)
        self.recogniser = Recogniser(settings)
        self._known = Vocabularies()
        layouts = self.recogniser.layouts
        foreign = [path for layout in layouts for path in foreign_fields(layout)]
        self._decode_eve = decoder(eve.EveRecord, refusing=foreign)
        self._decode_native = decoder(NativeEvent, refusing=[*foreign, *NOT_SIMPLY_NATIVE])
        self._stages = [self._read_eve]
        if all(foreign_fields(layout) or layout.time_sources != ["time"] for layout in layouts):
            self._stages.append(self._read_native)

    def read(self, lines: Sequence[bytes | None], arrival: NDArray[np.float64] | float) -> Reading:
        """Never raises, and what becomes of a line depends only on it and on its `arrival` (epoch seconds)."""
        batch = self.new_batch(len(lines), arrival)
        records = _within_limit(lines)
        left = np.arange(len(lines))
        # No line suits both stages, so their order decides only the speed.
        likely_eve = bool(records) and _EVE_MARK in records[len(records) // 2]
        for stage in self._stages if likely_eve else reversed(self._stages):
            if len(left):
                left = stage(records, left, batch)
        for line, arrived in zip(left.tolist(), batch.arrival[left].tolist(), strict=True):
            origin = Origin(self.clock, arrived)
            try:
                batch.add(line, self.recogniser.read(text_of(lines[line]), origin), origin)
            except Unreadable as problem:
                batch.reject(line, problem, origin)
            except Exception as error:  # a parser's bug must not stop a worker at the same record for ever
                batch.reject(line, Unreadable(f"a fault in Sitcast: {error!r:.200}", "internal"), origin)
        return batch.reading()

    def new_batch(self, size: int, arrival: NDArray[np.float64] | float) -> Batch:
        if self._known.is_full:
            self._known = Vocabularies()
        return Batch(size, arrival, self.clock, self._known)

    def _read_eve(self, records: Sequence[bytes], lines: Lines, batch: Batch) -> Lines:
        decoded, taken, left = _decode_each(self._decode_eve, _EVE_MARK, records, lines)
        if decoded:
            batch.add_eve(taken, decoded)
        return left

    def _read_native(self, records: Sequence[bytes], lines: Lines, batch: Batch) -> Lines:
        decoded, taken, left = _decode_each(self._decode_native, _NATIVE_MARK, records, lines)
        if decoded:
            native = self.recogniser.native
            batch.add_columns(taken, native_columns(decoded), native, native.spelling)
        return left


def text_of(line: bytes | None) -> str:
    """Raises `Unreadable`."""
    if line is None:
        raise Unreadable("the record's value is null", "empty")
    if len(line) > LINE_LIMIT_BYTES:
        raise Unreadable(f"the record is longer than the limit of {LINE_LIMIT_BYTES:,} bytes", "oversized")
    # A stray byte in a URL must not hide an attack.
    text = line.decode(errors="replace").strip(_PADDING)
    if not text:
        raise Unreadable("the record is empty", "empty")
    return text


def _within_limit(lines: Sequence[bytes | None]) -> Sequence[bytes]:
    """The lines, with null and oversized ones emptied, so that no decoder takes them."""
    try:
        if np.fromiter(map(len, lines), np.int64, len(lines)).max(initial=0) <= LINE_LIMIT_BYTES:  # type: ignore[arg-type]
            return lines  # type: ignore[return-value]
    except TypeError:
        pass
    return [line if line and len(line) <= LINE_LIMIT_BYTES else b"" for line in lines]


def _marked(records: Sequence[bytes], mark: bytes) -> list[bool]:
    return [line.lstrip()[:1] == b"{" and line.find(mark) > 0 for line in records]  # `in` is slower on bytes


def _decode_each(
    decode: Callable[[bytes], Decoded], mark: bytes, records: Sequence[bytes], lines: Lines
) -> tuple[list[Decoded], Lines, Lines]:
    """What the decoder makes of the lines, which of them it took, and which it left."""
    others = lines[:0]
    if len(lines) < len(records):
        records = [records[line] for line in lines.tolist()]
    sample = _marked(records[:: len(records) // 8 + 1], mark)
    if sum(sample) < 0.75 * len(sample):
        # Where many lines are of other formats, looking at each first is cheaper than an error for each.
        likely = np.array(_marked(records, mark))
        lines, others = lines[likely], lines[~likely]
        records = list(compress(records, likely.tolist()))
    decoded: list[Decoded] = []
    refused: list[int] = []
    results = map(decode, records)
    while True:
        try:
            decoded.extend(results)  # keeps what came before an error, and carries on after it
            break
        except (DecodeError, UnicodeDecodeError, RecursionError):
            refused.append(len(decoded) + len(refused))
    if not refused:
        return decoded, lines, others
    return decoded, np.delete(lines, refused), np.sort(np.concatenate([others, lines[refused]]))
