"""Tells a worker that is getting on from one that only runs."""

import time

STALL_LIMIT_S = 120
BROKER = "broker"
RECOVERY = "recovery"


class Pulse:
    """Each part that has work to do beats whenever it finishes some."""

    def __init__(self) -> None:
        self._beats: dict[str, float] = {}
        self.expect(RECOVERY)

    def expect(self, *parts: str) -> None:
        """From now on, these parts and no others must beat. One that was expected before gets no new start."""
        self._beats = {part: self._beats.get(part, time.monotonic()) for part in parts}

    def beat(self, part: str) -> None:
        if part in (beats := self._beats):
            beats[part] = time.monotonic()

    def silence_s(self, part: str) -> float:
        return time.monotonic() - self._beats.get(part, time.monotonic())

    def is_live(self) -> bool:
        return all(self.silence_s(part) < STALL_LIMIT_S for part in self._beats)
