"""Tells a zone's empty windows, which are calm, from its missing ones, which are unknown."""

from collections.abc import Collection, Container
from heapq import nsmallest

from msgspec import Struct

from stream_app.alert.rhythm import Rhythm
from stream_app.alert.window import Window, fingerprint
from stream_app.times import DAY_S

SENSORS_KEPT = 8


class Coverage(Struct):
    """The rhythms of the sensors that report on one zone, by fingerprint."""

    rhythms: dict[int, Rhythm] = {}

    def is_missing(self, window: Window, own: Collection[str], anywhere: Container[int]) -> bool:
        """Note the sensors heard in this zone and `anywhere`; true if nothing shows that it was watched."""
        watched = bool(own)
        for key, rhythm in self.rhythms.items():
            if key in anywhere:
                rhythm.hear(window)
                watched = watched or rhythm.steady
        if newcomers := set(map(fingerprint, own)).difference(self.rhythms):
            self._adopt(newcomers, window)
        return not watched and any(_is_awaited(rhythm, window) for rhythm in self.rhythms.values())

    def has_blind_spot(self, window: Window) -> bool:
        """Whether an established sensor is silent, even if others are not."""
        return any(rhythm.established and _is_awaited(rhythm, window) for rhythm in self.rhythms.values())

    def _adopt(self, newcomers: set[int], window: Window) -> None:
        if len(self.rhythms) + len(newcomers) > SENSORS_KEPT:
            self.rhythms = {
                key: rhythm
                for key, rhythm in self.rhythms.items()
                if rhythm.silence(window) <= (_patience(window) if rhythm.steady else 0)
            }
        for key in nsmallest(SENSORS_KEPT - len(self.rhythms), newcomers):
            self.rhythms[key] = Rhythm(window.number)


def _patience(window: Window) -> int:
    """After so many silent windows a sensor counts as gone for good."""
    return window.count(DAY_S, at_least=12)


def _is_awaited(rhythm: Rhythm, window: Window) -> bool:
    return rhythm.steady and rhythm.usual_gap(window) < rhythm.silence(window) <= _patience(window)
