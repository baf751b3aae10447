"""Opens a file, compressed or not, and yields its lines in blocks of bounded size."""

import bz2
import codecs
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple, cast

from backports import zstd

from stream_app.errors import UserError
from stream_app.read.values import LINE_LIMIT_BYTES

STANDARD_INPUT = Path("-")
BLOCK_BYTES = 1 << 20

_DECOMPRESSORS: dict[bytes, Callable[[BufferedReader], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_NOT_TEXT = {
    codecs.BOM_UTF16_LE: "is UTF-16 text; save it as UTF-8",
    codecs.BOM_UTF16_BE: "is UTF-16 text; save it as UTF-8",
    b"PK\x03\x04": "is a ZIP archive or a workbook; unpack it, or save it as CSV",
}


class Block(NamedTuple):
    lines: list[bytes]
    """Without line ends. An oversized line is cut to one byte over the limit."""
    bytes_read: int
    """Of the file on disk, so far."""


def name_of(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def distinct_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once, in an order that does not depend on how they were given."""
    by_target = {path.resolve(): path for path in paths}
    for path in by_target.values():
        if path.is_dir():
            raise UserError(f"{path} is a folder; name the files in it, as in {path}/*.")
        if path != STANDARD_INPUT and not path.exists():
            raise UserError(f"There is no file {path}.")
    return [by_target[target] for target in sorted(by_target)]


def can_reread(path: Path) -> bool:
    return path != STANDARD_INPUT and path.is_file()


def is_plain(path: Path) -> bool:
    """Whether the file can be read from any line on."""
    if not can_reread(path):
        return False
    with _opened(path) as file:
        start = file.peek()
    return b"\n" in start and not start.startswith(tuple(_DECOMPRESSORS))


def read_blocks(path: Path, start: int = 0, size: int | None = None) -> Iterator[Block]:
    """The whole file, or `size` bytes of a plain one."""
    with _opened(path) as file:
        unfinished, line_end, total = b"", None, 0
        for data in _data(file, start, size):
            if not total and not start:
                data = _checked_start(data, path)
            if line_end is None and (b"\n" in data or b"\r" in data[:-1]):
                line_end = b"\n" if b"\n" in data else b"\r"  # the second is Excel's "Macintosh CSV"
            total += len(data)
            if b"\r" in data and line_end != b"\r":
                data = data.replace(b"\r\n", b"\n")
            lines = data.split(line_end or b"\n")
            lines[0] = (
                (unfinished + lines[0]).removesuffix(b"\r") if len(lines) > 1 else unfinished + lines[0]
            )
            if max(map(len, lines)) > LINE_LIMIT_BYTES:
                lines = [line[: LINE_LIMIT_BYTES + 1] for line in lines]
            unfinished = lines.pop()
            if lines:
                yield Block(lines, file.tell() if file.seekable() else total)
        if unfinished:
            yield Block([unfinished], file.tell() if file.seekable() else total)


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            yield cast(BufferedReader, file if hasattr(file, "peek") else BufferedReader(file))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise UserError(f"Cannot read {name_of(path)}: {cause}.") from None


def _data(file: BufferedReader, start: int, size: int | None) -> Iterator[bytes]:
    if size is not None:
        file.seek(start)
        while size > 0 and (data := file.read(min(size, BLOCK_BYTES))):
            size -= len(data)
            yield data
        return
    decompress = next(
        (open_ for magic, open_ in _DECOMPRESSORS.items() if file.peek().startswith(magic)), None
    )
    # From a pipe, take what is there, so that `tail -f` shows lines as they come.
    read = decompress(file).read if decompress else file.read if file.seekable() else file.read1
    while data := read(BLOCK_BYTES):
        yield data


def _checked_start(data: bytes, path: Path) -> bytes:
    for magic, problem in _NOT_TEXT.items():
        if data.startswith(magic):
            raise UserError(f"{name_of(path)} {problem}.")
    return data.removeprefix(codecs.BOM_UTF8)
