"""The situation value: one number from 0 to 100 for a zone's window, and what made it.

Events are ranked, gravest first, and each adds its weight times a part that shrinks with its rank.
So a graver or an extra event never lowers the value, and small events cannot add up to a grave one.
"""

from bisect import bisect_right
from collections.abc import Mapping
from math import expm1, log1p, tanh
from typing import Any, NamedTuple, get_args

from stream_app.fold.totals import TIERS, TierTotals, is_ordinary
from stream_app.read.event import Grade
from stream_app.records import Contributor, Contributors, Level
from stream_app.settings.zones import Importance

SCALE = (0.0, 100.0)
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_STARTS = (20, 40, 60, 80)
TOP_CONTRIBUTORS = 5

_DETECTION = {"info": 0.015, "low": 0.05, "medium": 0.11, "high": 0.38, "critical": 0.75}
_DENIED_PACKET = {"info": 0.01, "low": 0.025, "medium": 0.035, "high": 0.043, "critical": 0.05}
_BLOCKED = 0.5
_IMPORTANCE = {"low": 0.7, "normal": 1.0, "high": 1.25, "critical": 1.5}
# Volume is the log of the events in this span, so a rate means the same in a window of any length.
_VOLUME_SPAN_S = 1200
# No number of events adds more than this times their weight, which is what holds floods down.
_VOLUME_LIMIT = 20


def _weight(grade: Grade, importance: Importance) -> float:
    if is_ordinary(grade):
        return 0.0
    if grade.action == "allowed":
        own = _DETECTION[grade.severity]
    elif grade.kind == "firewall":
        own = _DENIED_PACKET[grade.severity]
    else:
        own = _DETECTION[grade.severity] * _BLOCKED
    return round(own * _IMPORTANCE[importance], 6)


WEIGHTS = tuple(_weight(*tier) for tier in TIERS)
"""One event's weight, by index into `TIERS`."""
DETECTION_TIERS = frozenset(
    index
    for index, (grade, _) in enumerate(TIERS)
    if WEIGHTS[index] and (grade.kind, grade.action) != ("firewall", "denied")
)
"""Those that are neither ordinary traffic nor denied packets."""


class Situation(NamedTuple):
    value: float
    event_shares: dict[int, float]
    """By tier, the share of the value that each one of its events has. Ordinary traffic is absent."""


def assess(tiers: Mapping[int, TierTotals], window_s: float) -> Situation:
    """The value of a window with these totals."""
    events_by_weight: dict[float, int] = {}
    for index, tier in tiers.items():
        if tier.events and (weight := WEIGHTS[index]):
            events_by_weight[weight] = events_by_weight.get(weight, 0) + tier.events
    risk, ranked, volume_before, risk_per_event = 0.0, 0, 0.0, {}
    for weight, events in sorted(events_by_weight.items(), reverse=True):
        ranked += events
        volume = _VOLUME_LIMIT * tanh(log1p(ranked * _VOLUME_SPAN_S / window_s) / _VOLUME_LIMIT)
        added = weight * (volume - volume_before)
        risk, volume_before, risk_per_event[weight] = risk + added, volume, added / events
    shares = {i: risk_per_event[WEIGHTS[i]] / risk for i in sorted(tiers) if WEIGHTS[i] in risk_per_event}
    return Situation(round(-SCALE[1] * expm1(-risk), 2), shares)


def level_of(value: float) -> Level:
    return LEVELS[bisect_right(LEVEL_STARTS, value)]


def contributors(tiers: Mapping[int, TierTotals], situation: Situation) -> Contributors:
    """The sources, targets, ports and signatures with the greatest shares of the value."""
    if not situation.event_shares:
        return Contributors()
    weighed = [(tiers[index], share) for index, share in situation.event_shares.items()]
    return Contributors(
        _top([(tier.sources, share) for tier, share in weighed]),
        _top([(tier.targets, share) for tier, share in weighed]),
        _top([(tier.ports, share) for tier, share in weighed]),
        _top([(tier.signatures, share) for tier, share in weighed]),
        any(tier.approximate for tier, _ in weighed),
    )


def _top(counters: list[tuple[dict[Any, int], float]]) -> list[Contributor]:
    shares: dict[Any, float] = {}
    for counts, share in counters:
        for key, count in counts.items():
            shares[key] = shares.get(key, 0.0) + count * share
    top = []
    least = min(sorted(shares.values())[-TOP_CONTRIBUTORS:], default=0)
    leading = sorted(key for key, share in shares.items() if share >= least)
    # The sort is stable, so equal shares stay in the order of their keys.
    for key in sorted(leading, key=shares.__getitem__, reverse=True)[:TOP_CONTRIBUTORS]:
        events = 0
        for counts, _ in counters:
            events += counts.get(key, 0)
        top.append(Contributor(str(key), events, int(shares[key] * 1e4 + 0.5) / 1e4))
    return top
