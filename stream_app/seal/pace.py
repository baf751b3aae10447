"""The settings that decide when a window closes."""

from typing import NamedTuple, Self

from stream_app.errors import UserError
from stream_app.fold.windows import NEVER
from stream_app.settings import Settings
from stream_app.times import duration_text


class Pace(NamedTuple):
    window_s: int
    grace_s: int
    quiet_after_s: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.window_s, settings.grace_s, settings.worker.quiet_after_s)

    def through(self, time: float) -> int:
        """The last window whose end plus the grace is at or before `time`."""
        return int((time - self.grace_s) // self.window_s) - 1 if time > NEVER else NEVER

    def require_window(self, stored_s: int) -> None:
        if stored_s != self.window_s:
            raise UserError(
                f'This deployment has run with window = "{duration_text(stored_s)}", so its state does not fit '
                f'"{duration_text(self.window_s)}". Put the window back, or set a new `name` to start afresh '
                "from the source topics."
            )
