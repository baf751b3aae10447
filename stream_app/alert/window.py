"""The window that is closing, with its times written once for all zones."""

from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from stream_app.times import iso

# Each time is wanted `horizon` times: as a forecast's target, and then as a window of its own.
_iso = lru_cache(maxsize=1024)(iso)


class Window(NamedTuple):
    number: int
    start_s: float
    length_s: int
    start: str
    end: str
    ahead: list[str]
    """The starts of the windows within the horizon."""
    historic: bool

    @classmethod
    def at(cls, start_s: float, length_s: int, horizon: int, historic: bool = False) -> "Window":
        ahead = [_iso(start_s + step * length_s) for step in range(1, horizon + 1)]
        return cls(int(start_s // length_s), start_s, length_s, _iso(start_s), ahead[0], ahead, historic)

    def count(self, seconds: float, at_least: int = 1) -> int:
        """How many windows span `seconds`."""
        return max(at_least, int(seconds // self.length_s))


def fingerprint(name: str) -> int:
    """Stands for a name in a zone's state, whose size must not depend on what the logs hold."""
    return crc32(name.encode(errors="replace"))
