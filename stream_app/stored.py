"""The framing of reports and checkpoints: a version, a checksum, then MessagePack."""

from typing import Any, TypeVar
from zlib import crc32

import msgspec

from stream_app.errors import UserError

VERSION = 1
Stored = TypeVar("Stored")


class NotSitcastsError(UserError):
    """The checksum is wrong."""


def pack(value: Any) -> bytes:
    body = msgspec.msgpack.encode(value)
    return bytes([VERSION]) + crc32(body).to_bytes(4) + body


def unpack(data: bytes, decoder: msgspec.msgpack.Decoder[Stored]) -> Stored:
    """Raise `UserError`, with the end of a sentence as its message, if `data` is not what `pack` wrote."""
    body = memoryview(data)[5:]
    if len(data) < 5 or data[1:5] != crc32(body).to_bytes(4):
        raise NotSitcastsError("it is corrupt, or was not written by Sitcast")
    if data[0] != VERSION:
        raise UserError(f"it has format version {data[0]}, and this release reads {VERSION}; upgrade Sitcast")
    try:
        return decoder.decode(body)
    except msgspec.DecodeError as error:
        raise UserError(f"it is corrupt ({error})") from None
