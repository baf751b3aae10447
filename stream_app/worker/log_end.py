"""Turns the broker's answers about a partition's end into proof that nothing older is still unread."""

from typing import NamedTuple

LONGEST_HOLD_S = 30


class _Answer(NamedTuple):
    asked_at: float
    end: int


class LogEnd:
    def __init__(self) -> None:
        self._oldest: _Answer | None = None
        self._latest: _Answer | None = None
        self._failing_since: float | None = None
        self._trusted_from = 0.0

    def failed(self, asked_at: float) -> None:
        self._failing_since = self._failing_since or asked_at

    def answered(self, asked_at: float, end: int) -> None:
        if self._failing_since:
            # The shippers were cut off too. Give them as long again to send what they have held back.
            self._trusted_from = asked_at + min(asked_at - self._failing_since, LONGEST_HOLD_S)
            self._failing_since = None
        if asked_at >= self._trusted_from:
            self._latest = _Answer(asked_at, end)
            self._oldest = self._oldest or self._latest

    def idle_at(self, position: int) -> float | None:
        """When the latest end that `position` has reached was asked for; under load only the oldest ever is."""
        for answer in (self._latest, self._oldest):
            if answer and answer.end <= position:
                self._oldest = None
                return answer.asked_at
        return None
