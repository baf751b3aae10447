"""Signatures that a zone has not seen before."""

from collections.abc import Mapping
from heapq import nlargest
from typing import NamedTuple

from msgspec import Struct

from stream_app.alert.surge import WINDOWS_IN_SHORTEST_DAY
from stream_app.alert.window import Window, fingerprint
from stream_app.fold.situation import DETECTION_TIERS
from stream_app.fold.totals import TIERS, TierTotals
from stream_app.times import DAY_S

SIGNATURES_KEPT = 900
_NAMES_SHOWN = 20
_POINTS = {"info": 0.5, "low": 1, "medium": 1.25, "high": 2.5, "critical": 5}
_STRIKING_POINTS = _POINTS["critical"]
_TIMES_THE_RECENT = 2
_HALF_LIFE_DAYS = 2


class News(NamedTuple):
    signatures: list[str]
    """Gravest first."""
    total: int
    striking: bool
    """Too many or too grave to be the trickle that every zone has."""


NO_NEWS = News([], 0, False)


class Novelty(Struct):
    known: dict[int, int] = {}
    """By fingerprint, the day of the zone's life on which each signature was last seen."""
    windows: int = 0
    recent_points: float = 0.0
    """The most novelty that a window has had, fading."""

    def notice(self, window: Window, tiers: Mapping[int, TierTotals]) -> News:
        day_length = window.count(DAY_S, WINDOWS_IN_SHORTEST_DAY)
        days = self.windows / day_length
        self.windows += 1
        self.recent_points *= 0.5 ** (1 / (_HALF_LIFE_DAYS * day_length))
        new = self._learn(tiers, int(days))
        # At first everything is new.
        if not new or days < 0.5:
            return NO_NEWS
        points = sum(new.values())
        enough = max(_STRIKING_POINTS, _TIMES_THE_RECENT * self.recent_points)
        striking = days >= 1 and (points >= enough or max(new.values()) >= _STRIKING_POINTS)
        self.recent_points = max(self.recent_points, points)
        return News(sorted(new, key=lambda name: (-new[name], name))[:_NAMES_SHOWN], len(new), striking)

    def _learn(self, tiers: Mapping[int, TierTotals], day: int) -> dict[str, float]:
        known, seen = self.known, {}
        new: dict[str, float] = {}
        for index in DETECTION_TIERS.intersection(tiers):
            for name in tiers[index].signatures:
                key = fingerprint(name)
                seen[key] = day
                if key not in known:
                    new[name] = max(new.get(name, 0), _POINTS[TIERS[index][0].severity])
        known.update(seen)
        if len(known) > SIGNATURES_KEPT:
            kept = nlargest(SIGNATURES_KEPT * 9 // 10, zip(known.values(), known, strict=True))
            self.known = {key: last_day for last_day, key in kept}
        return new
