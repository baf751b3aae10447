"""The rows of the state table: one for each zone, one for sensor health and one for each shard."""

from msgspec import Struct
from msgspec.msgpack import Decoder

from stream_app.engine import SENSORS_KEY
from stream_app.errors import UserError
from stream_app.seal.closer import Snapshot
from stream_app.stored import unpack

SENSORS_SHARD = 0
_ZONE_PREFIX = b"zone/"
_SHARD_PREFIX = b"shard/"
_SENSORS = b"sensors"


class Row(Struct, array_like=True):
    window_s: int
    shards: int
    resume: Snapshot
    """Replaying from here brings this row up to date, whatever the other rows hold."""
    state: bytes = b""


_ROW = Decoder(Row)


def shard_key(shard: int) -> bytes:
    return _SHARD_PREFIX + str(shard).encode()


def row_key(engine_key: str) -> bytes:
    return _SENSORS if engine_key == SENSORS_KEY else _ZONE_PREFIX + engine_key.encode()


def engine_key(key: bytes) -> str | None:
    """The inverse of `row_key`; None for a shard's own row."""
    if key.startswith(_SHARD_PREFIX):
        return None
    return SENSORS_KEY if key == _SENSORS else key.removeprefix(_ZONE_PREFIX).decode(errors="replace")


def read_row(value: bytes) -> Row:
    return unpack(value, _ROW)


def unreadable(key: bytes, cause: UserError) -> UserError:
    name = key.decode(errors="replace")
    return UserError(
        f"Cannot open the checkpoint {name!r}: {str(cause).rstrip('.')}. It has been left as it is. "
        f"To give it up, run: sitcast state discard {name!r}"
    )
