"""Folds log files on all cores."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import chain, islice
from pathlib import Path

from stream_app.backtest.ledger import Folded, Folder
from stream_app.errors import UserError
from stream_app.fold.tally import check_times
from stream_app.read.files import Chunk, Piece, pieces, read_piece
from stream_app.settings import Settings

STANDARD_INPUT = Path("-")
MOST_PROCESSES = 8


def distinct_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, in an order that does not depend on how they were given."""
    by_target = {path.resolve(): path for path in paths}
    for path in by_target.values():
        if path.is_dir():
            raise UserError(f"{path} is a folder; name the files in it, as in {path}/*.")
        if path != STANDARD_INPUT and not path.exists():
            raise UserError(f"There is no file {path}.")
    return [by_target[target] for target in sorted(by_target)]


def total_bytes(paths: Sequence[Path]) -> int | None:
    """None if one of them is a pipe."""
    return sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None


def fold_files(paths: Sequence[Path], settings: Settings) -> Generator[Folded, None, None]:
    """The pieces in order, however many processes fold them, so that every machine gets the same result."""
    now = time.time()
    work = chain.from_iterable(pieces(path, settings) for path in paths)
    first = list(islice(work, 2))
    if len(first) < 2:
        yield from (_fold_piece(piece, settings, now) for piece in first)
    else:
        yield from _fold_in_processes(chain(first, work), settings, now)


def _fold_in_processes(work: Iterator[Piece], settings: Settings, now: float) -> Iterator[Folded]:
    # Unlike multiprocessing, loky neither copies a loaded TensorFlow nor runs the caller's script again.
    import loky  # type: ignore[import-untyped]

    processes = min(loky.cpu_count(), MOST_PROCESSES)
    pool = loky.ProcessPoolExecutor(processes)
    queued: deque[Future[Folded]] = deque()
    try:
        for piece in work:
            queued.append(pool.submit(_fold_piece, piece, settings, now))
            if len(queued) > 2 * processes:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        pool.shutdown(kill_workers=True)


def _fold_piece(piece: Piece, settings: Settings, now: float) -> Folded:
    folder = Folder(settings)
    for chunk in read_piece(piece, settings):
        reading = chunk.reading
        possible, impossible = check_times(reading.events, now)
        folder.count(reading.events, possible)
        folder.account(reading.ignored, reading.rejected + impossible, partial(_line, piece.path, chunk))
    return folder.drain(piece.size)


def _line(path: Path, chunk: Chunk, row: int) -> tuple[str, bytes]:
    return f"{path} line {chunk.first_line + row}", chunk.lines[row]
