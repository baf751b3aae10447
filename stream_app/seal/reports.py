"""What travels on the totals topic."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from stream_app.fold.totals import WindowTotals
from stream_app.fold.windows import NEVER
from stream_app.stored import pack, unpack

CHUNK_BYTES = 512 * 1024


class Source(NamedTuple):
    topic: str
    partition: int


class Claim(Struct, array_like=True, frozen=True):
    """How far a source partition has come."""

    mark: float = NEVER
    """No event before this time, less the grace, is expected."""
    marked_at: float = 0
    """The clock when the partition stood at `mark`."""
    idle_at: float | None = None
    """Everything appended before this clock time is reported. Not set while history is being replayed."""
    quiet: bool = False
    """No event has come for `quiet_after`."""

    def no_later_than(self, time: float) -> "Claim":
        idle_at = self.idle_at and min(self.idle_at, time)
        return Claim(min(self.mark, time), min(self.marked_at, time), idle_at, self.quiet)


class Progress(NamedTuple):
    """Orders a source's reports. The epoch changes only if the group's committed offsets are lost."""

    epoch: int
    offset: int


class Report(Struct, array_like=True):
    """The totals of one segment of a source partition, for the zones of one shard."""

    start: int
    """The segment's first offset. Its end is in the envelope, `Chunk.progress`."""
    claim: Claim
    sources: dict[str, int]
    """How many partitions each source topic has, and so whom to wait for."""
    windows: dict[int, WindowTotals]
    strays: WindowTotals
    """Counts of late and early events, which belong to the next window to close."""


class Chunk(Struct, array_like=True, tag=1):
    """A slice of an encoded report, small enough for any broker."""

    source: Source
    progress: Progress
    digest: int
    """Tells apart the slices of two owners that send the same segment at once."""
    index: int
    total: int
    data: bytes


class ResetModel(Struct, array_like=True, tag=2):
    """An operator's request. It travels with the reports so that recovery repeats it in its place."""

    zone: str


_MESSAGE: Decoder[Chunk | ResetModel] = Decoder(Chunk | ResetModel)
_REPORT = Decoder(Report)


def shard_of(zone: str, shards: int) -> int:
    """The partition of the totals and state topics that holds a zone."""
    return crc32(zone.encode()) % shards


def encode_report(source: Source, progress: Progress, report: Report) -> Iterator[bytes]:
    data = encode(report)
    starts, digest = range(0, len(data), CHUNK_BYTES), crc32(data)
    for index, start in enumerate(starts):
        yield pack(Chunk(source, progress, digest, index, len(starts), data[start : start + CHUNK_BYTES]))


def decode_message(value: bytes) -> Chunk | ResetModel:
    return unpack(value, _MESSAGE)


class Assembler:
    """Joins chunks into reports."""

    def __init__(self) -> None:
        self._partial: dict[tuple[Source, Progress, int], dict[int, bytes]] = {}

    @property
    def is_between_reports(self) -> bool:
        return not self._partial

    def add(self, chunk: Chunk) -> Report | None:
        parts = self._partial.setdefault((chunk.source, chunk.progress, chunk.digest), {})
        parts[chunk.index] = chunk.data
        if len(parts) < chunk.total:
            return None
        # What a dead owner left unfinished is superseded now.
        for key in [key for key in self._partial if key[0] == chunk.source and key[1] <= chunk.progress]:
            del self._partial[key]
        return _REPORT.decode(b"".join(parts[index] for index in range(chunk.total)))
