"""Plans a simulation's attacks, and draws its lines."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from time import time as now
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from stream_app.read.labels import Episode
from stream_app.simulate.activity import MINUTES_A_DAY, Attack, Flow, background, campaign, sudden_attack
from stream_app.simulate.network import SITES
from stream_app.simulate.vendors import Packet

_MINUTES_BETWEEN_ATTACKS = 3 * MINUTES_A_DAY
_LINES_AT_ONCE = 10_000


class Line(NamedTuple):
    time: float
    topic: str
    """`firewall` or `ids`."""
    text: str


class Simulation:
    """Iterating gives the lines in time order, the same each time."""

    def __init__(self, seed: int, start: float, minutes: int, volume: float) -> None:
        self.start, self.end = start, start + 60 * minutes
        self._seed, self._minutes = seed, minutes
        random = np.random.default_rng([seed, 0])
        attacks = list(_attacks(random, minutes))
        self._flows = [flow for attack in attacks for flow in attack.flows]
        self._flows += [flow for site in SITES for flow in background(random, site, start, minutes, volume)]
        self.episodes = sorted(self._episode(attack) for attack in attacks)
        """The attacks, labelled `campaign` or `sudden`."""

    def __iter__(self) -> Iterator[Line]:
        random = np.random.default_rng([self._seed, 1])
        lines_a_minute = sum(flow.rates.sum() for flow in self._flows) / self._minutes
        step = max(1, int(_LINES_AT_ONCE / lines_a_minute))
        for first in range(0, self._minutes, step):
            lines = [line for flow in self._flows for line in self._draw(random, flow, first, first + step)]
            yield from sorted(lines, key=itemgetter(0))

    def _episode(self, attack: Attack) -> Episode:
        flow = attack.flows[0]
        start = self.start + 60 * flow.first_minute
        return Episode(start, start + 60 * len(flow.rates), flow.site.zone, attack.label)

    def _draw(self, random: Generator, flow: Flow, first: int, end: int) -> list[Line]:
        first = max(first, flow.first_minute)
        rates = flow.rates[first - flow.first_minute : max(0, end - flow.first_minute)]
        minutes = np.repeat(np.arange(first, first + len(rates)), random.poisson(rates))
        if not len(minutes):
            return []

        def pick(choices: Sequence[Any]) -> list[Any]:
            return [choices[index] for index in random.integers(len(choices), size=len(minutes)).tolist()]

        rules = pick(flow.rules or [None])
        packets = map(
            Packet,
            np.sort(self.start + 60 * (minutes + random.random(len(minutes)))).tolist(),
            pick(flow.sources),
            random.integers(32768, 61000, len(minutes)).tolist(),
            pick(flow.targets),
            [rule.port for rule in rules] if flow.rules else pick(flow.ports),
            repeat(flow.allowed),
            rules,
        )
        name, topic, write = flow.site.ids if flow.rules else flow.site.firewall
        return [Line(packet.time, topic, write(name, packet)) for packet in packets]


def simulate(seed: int = 0, start: float | None = None, days: float = 2, volume: float = 1) -> Simulation:
    """Logs from `start` (epoch seconds), or else of the days up to the last full hour.

    The last day, and every third before it, has a campaign and a sudden attack. `volume` scales
    the firewalls' everyday traffic.
    """
    minutes = max(1, round(days * MINUTES_A_DAY))
    return Simulation(seed, now() // 3600 * 3600 - 60 * minutes if start is None else start, minutes, volume)


def _attacks(random: Generator, minutes: int) -> Iterator[Attack]:
    day = min(minutes, MINUTES_A_DAY)
    for day_start in range(minutes - day, -1, -_MINUTES_BETWEEN_ATTACKS):
        first = day_start + int(day * random.uniform(0.25, 0.35))
        yield campaign(random, SITES[0], first, max(1, min(int(random.integers(180, 360)), int(day * 0.4))))
        first = day_start + int(day * random.uniform(0.7, 0.8))
        site = SITES[int(random.integers(1, len(SITES)))]
        yield sudden_attack(random, site, first, max(1, min(int(random.integers(15, 35)), day // 10)))
