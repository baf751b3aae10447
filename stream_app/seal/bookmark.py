"""What a source partition's owner writes beside its committed offset."""

import msgspec

from stream_app.errors import UserError
from stream_app.fold.windows import NEVER

VERSION = 1


class Bookmark(msgspec.Struct, frozen=True, kw_only=True):
    """All that the next owner needs to carry on, or to send the same segment again."""

    version: int = VERSION
    epoch: int
    """When the group first read this partition, in milliseconds."""
    window_s: int
    offset: int
    """Every record before this one has been reported."""
    end: int | None = None
    """Set while the segment from `offset` to here may or may not have been sent."""
    closed: int = NEVER
    """In that segment, events in windows up to this one are late."""
    opened_at: float = 0
    """The clock by which that segment's times are judged."""
    high: float = NEVER
    high_at: float = 0

    def to_text(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_text(text: str) -> "Bookmark":
        try:
            bookmark = msgspec.json.decode(text, type=Bookmark)
        except msgspec.DecodeError:
            bookmark = None
        if bookmark is None or bookmark.version != VERSION:
            raise UserError(
                "The consumer group's offsets were committed by another program or a newer Sitcast. "
                "Upgrade, or give this deployment a `name` of its own."
            )
        return bookmark
