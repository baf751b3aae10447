"""Folds log files on all cores."""

import gc
import signal
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import msgpack

from stream_app.backtest.ledger import LINES_PER_PART, Folded, Folder
from stream_app.fold.tally import check_times
from stream_app.read.files import Chunk, Piece, dated_only, pieces, read_piece
from stream_app.read.lines import can_reread
from stream_app.settings import Settings

MOST_PROCESSES = 8
WORTH_PROCESSES_BYTES = 1 << 20
_PIECES_AHEAD = 32
_POLL_S = 0.1
# So that the processes end by themselves if this one is killed.
_IDLE_LIMIT_S = 60


def total_bytes(paths: Sequence[Path]) -> int | None:
    """None if one of them is a pipe or the like, which only this process can read."""
    if any(path.is_relative_to("/dev") or not can_reread(path) for path in paths):
        return None
    return sum(path.stat().st_size for path in paths)


def fold_files(paths: Sequence[Path], settings: Settings) -> Generator[Folded, None, None]:
    """The same parts in the same order however many processes fold them, so that results repeat."""
    work, now = chain.from_iterable(pieces(path, settings) for path in paths), time.time()
    if (total_bytes(paths) or 0) < WORTH_PROCESSES_BYTES:
        for piece in work:
            yield from _fold_piece(piece, settings, now)
    else:
        with TemporaryDirectory(prefix="sitcast-") as folder:
            yield from _fold_in_processes(work, settings, now, Path(folder))


def _fold_piece(piece: Piece, settings: Settings, now: float) -> Iterator[Folded]:
    """In parts, since a compressed file is one piece however large it is."""
    folder, lines, reported = Folder(settings), 0, 0
    for chunk in read_piece(piece, settings):
        reading = dated_only(chunk.reading)
        possible, impossible = check_times(reading.events, now)
        folder.count(reading.events, possible)
        folder.account(reading.ignored, reading.rejected + impossible, partial(_line, piece.path, chunk))
        lines += len(chunk.lines)
        if lines >= LINES_PER_PART:
            done = chunk.bytes_read - (piece.start or 0)
            yield folder.drain(done - reported)
            lines, reported = 0, done
    yield folder.drain(max(0, piece.size - reported))


def _line(path: Path, chunk: Chunk, row: int) -> tuple[str, bytes]:
    # A file's name need not be UTF-8.
    name = str(path).encode(errors="replace").decode()
    return f"{name} line {chunk.first_line + row}", chunk.lines[row]


def _fold_in_processes(
    work: Iterator[Piece], settings: Settings, now: float, folder: Path
) -> Iterator[Folded]:
    # Unlike multiprocessing, loky neither copies a loaded TensorFlow nor runs the caller's script again.
    import loky  # type: ignore[import-untyped]

    pool = loky.ProcessPoolExecutor(
        min(loky.cpu_count(), MOST_PROCESSES),
        timeout=_IDLE_LIMIT_S,
        initializer=_prepare_process,
    )
    queued: deque[tuple[Future[None], Path]] = deque()
    try:
        for number, piece in enumerate(work):
            stem = folder / str(number)
            queued.append((pool.submit(_store_parts, piece, settings, now, stem), stem))
            if len(queued) > _PIECES_AHEAD:
                yield from _stored_parts(*queued.popleft())
        while queued:
            yield from _stored_parts(*queued.popleft())
    finally:
        pool.shutdown(kill_workers=True)


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    gc.set_threshold(100_000)  # batches hold no cycles, and searching them costs a tenth of the time


def _store_parts(piece: Piece, settings: Settings, now: float, stem: Path) -> None:
    """Parts pass through files, so that none waits in memory for its turn."""
    for number, part in enumerate(_fold_piece(piece, settings, now)):
        stem.write_bytes(msgpack.encode(part))
        stem.rename(stem.with_suffix(f".{number}"))


def _stored_parts(job: Future[None], stem: Path) -> Iterator[Folded]:
    for number in count():
        path = stem.with_suffix(f".{number}")
        while not (path.exists() or job.done()):
            wait([job], _POLL_S)
        if not path.exists():
            job.result()
            return
        yield msgpack.decode(path.read_bytes(), type=Folded)
        path.unlink()
