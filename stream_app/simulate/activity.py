"""What goes on in the simulated network, as flows of events whose rates change by the minute."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from stream_app.simulate import network
from stream_app.simulate.network import Site
from stream_app.simulate.vendors import Rule

MINUTES_A_DAY = 1440


class Flow(NamedTuple):
    """Like events. With `rules` they are detections; without, the firewall's decisions."""

    site: Site
    first_minute: int
    rates: NDArray[np.floating]
    """Expected events in each minute from the first on."""
    sources: Sequence[str]
    targets: Sequence[str]
    allowed: bool
    ports: Sequence[int] = ()
    rules: Sequence[Rule] = ()


class Attack(NamedTuple):
    label: str
    flows: list[Flow]


def background(random: Generator, site: Site, start: float, minutes: int, volume: float) -> Iterator[Flow]:
    """Visitors and false positives on a daily cycle, the Internet's noise, and scanners."""
    hours = (start / 60 + np.arange(minutes)) / 60
    cycle = 1 + site.swing * np.cos((hours - site.busiest_hour) * np.pi / 12)
    busy, hosts = cycle * _drift(random, minutes), site.hosts
    yield Flow(site, 0, 6 * volume * busy, network.VISITORS, hosts, True, network.OPEN_PORTS)
    noise = 5 * volume * _drift(random, minutes)
    yield Flow(site, 0, noise, network.SCANNERS, hosts, False, network.PROBED_PORTS)
    yield Flow(site, 0, 3 * busy, network.VISITORS, hosts, True, rules=network.NOISE)
    yield Flow(site, 0, 0.6 * busy**2, network.SCANNERS, hosts, True, rules=network.PROBES)
    # A scanner comes back at its own odd period, and sweeps for a few minutes.
    for scanner in random.choice(network.SCANNERS, 2, replace=False).tolist():
        period = int(random.integers(70, 400))
        sweeping = (np.arange(minutes) + random.integers(period)) % period < random.integers(2, 6)
        yield Flow(site, 0, 40.0 * volume * sweeping, [scanner], hosts, False, range(1, 1025))
        yield Flow(site, 0, 1.5 * sweeping, [scanner], hosts, True, rules=network.PROBES[:2])


def campaign(random: Generator, site: Site, first_minute: int, minutes: int) -> Attack:
    """Scans give way to probes and then to exploits, each growing steadily until near the end."""
    progress = np.minimum(np.linspace(0, random.uniform(1.1, 1.25), minutes), 1)
    effort = _drift(random, minutes)
    sources = random.choice(network.ATTACKERS, 3, replace=False).tolist()
    targets = random.choice(site.hosts, 2, replace=False).tolist()

    def growing(first: float, last: float) -> NDArray[np.float64]:
        return effort * first * np.power(last / first, progress)

    scans, probes = growing(2, 40), growing(0.3, random.uniform(10, 30))
    exploits = growing(0.01, random.uniform(8, 20))
    return Attack(
        "campaign",
        [
            Flow(site, first_minute, scans, sources, site.hosts, False, network.PROBED_PORTS),
            Flow(site, first_minute, probes, sources, targets, True, rules=network.PROBES),
            Flow(site, first_minute, exploits, sources, targets, True, rules=network.EXPLOITS),
        ],
    )


def sudden_attack(random: Generator, site: Site, first_minute: int, minutes: int) -> Attack:
    """A worm at full strength from its first minute: nothing can forecast it."""
    source, rates = [str(random.choice(network.ATTACKERS))], np.full(minutes, random.uniform(20, 50))
    return Attack(
        "sudden",
        [
            Flow(site, first_minute, 4 * rates, source, site.hosts, False, [135, 139, 445]),
            Flow(site, first_minute, rates, source, site.hosts, True, rules=network.WORM),
        ],
    )


def _drift(random: Generator, minutes: int) -> NDArray[np.float64]:
    """A factor near 1 that wanders over half hours."""
    knots = random.normal(0, 0.15, minutes // 30 + 2)
    return np.exp(np.interp(np.arange(minutes) / 30, np.arange(len(knots)), knots))
