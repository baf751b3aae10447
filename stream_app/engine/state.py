"""What is remembered of a zone, and the form in which it is stored."""

from struct import Struct as Layout
from typing import TypeVar
from zlib import crc32

import msgspec
from msgspec import Struct

from stream_app.alert.coverage import Coverage
from stream_app.alert.threats import Threats
from stream_app.errors import UserError

SENSORS_KEY = "\x01sensors"
"""The key of the sensors' health. No zone's name has a control character."""
RECENT_VALUES = 288
VERSION = 1
_MAGIC = b"SITZ"
_HEADER = Layout(">4sHI")  # magic, version, checksum of the rest

State = TypeVar("State")


class ZoneState(Struct):
    window: int
    """The last one that it was stepped through."""
    last_event: int
    """The last window in which it had an event."""
    values: list[float | None] = []
    """The latest situation values, oldest first; None where data was missing or the zone was muted."""
    coverage: Coverage = msgspec.field(default_factory=Coverage)
    threats: Threats = msgspec.field(default_factory=Threats)


def pack(state: object) -> bytes:
    body = msgspec.msgpack.encode(state)
    return _HEADER.pack(_MAGIC, VERSION, crc32(body)) + body


def unpack(stored: bytes, shape: type[State], owner: str) -> State:
    corrupt = UserError(
        f"The stored state of {owner} is corrupt. Restore the state topic, "
        "or give the deployment a new name to start afresh."
    )
    if len(stored) < _HEADER.size or not stored.startswith(_MAGIC):
        raise corrupt
    _, version, checksum = _HEADER.unpack_from(stored)
    if version != VERSION:
        raise UserError(
            f"The stored state of {owner} has version {version}, and this release reads version {VERSION}. "
            "Upgrade Sitcast."
        )
    body = stored[_HEADER.size :]
    if crc32(body) != checksum:
        raise corrupt
    try:
        return msgspec.msgpack.decode(body, type=shape)
    except msgspec.DecodeError:
        raise corrupt from None
