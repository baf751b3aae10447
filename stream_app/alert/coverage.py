"""Tells a zone's empty windows, which are calm, from its missing ones, which are unknown."""

from collections.abc import Collection, Container
from heapq import nsmallest

from msgspec import Struct

from stream_app.alert.rhythm import Rhythm
from stream_app.alert.window import DAY_S, Window, fingerprint

SENSORS_KEPT = 8
_GONE_AFTER_S = DAY_S
_GONE_AFTER_WINDOWS = 12


class Coverage(Struct):
    """The rhythms of the sensors that report on one zone, by fingerprint."""

    rhythms: dict[int, Rhythm] = {}

    def is_missing(self, window: Window, own: Collection[str], anywhere: Container[int]) -> bool:
        """Note the sensors heard in this zone and `anywhere`; true if nothing shows that it was watched."""
        steady_heard = steady_silent = False
        gone_after = window.count(_GONE_AFTER_S, _GONE_AFTER_WINDOWS)
        for key, rhythm in self.rhythms.items():
            if key in anywhere:
                rhythm.hear(window)
                steady_heard = steady_heard or rhythm.steady
            elif not own and rhythm.steady and rhythm.silence(window) <= gone_after:
                steady_silent = steady_silent or rhythm.silence(window) > rhythm.usual_gap(window)
        if newcomers := {fingerprint(name) for name in own}.difference(self.rhythms):
            self._adopt(newcomers, window, gone_after)
        return steady_silent and not steady_heard

    def _adopt(self, newcomers: set[int], window: Window, gone_after: int) -> None:
        if len(self.rhythms) + len(newcomers) > SENSORS_KEPT:
            self.rhythms = {
                key: rhythm
                for key, rhythm in self.rhythms.items()
                if rhythm.silence(window) <= (gone_after if rhythm.steady else 0)
            }
        for key in nsmallest(SENSORS_KEPT - len(self.rhythms), newcomers):
            self.rhythms[key] = Rhythm(window.number)
