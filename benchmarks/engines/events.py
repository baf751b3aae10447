"""The input: seeded Suricata EVE alerts, in time order."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.times import iso

EVENTS_PER_S = 5000
WINDOW_S = 300
PARTITIONS = 4
ZONES = [f"zone{number:02}" for number in range(20)]
PREFIXES = {f"10.0.{number}": zone for number, zone in enumerate(ZONES)}
"""Each zone is one /24."""

SOURCES, HOSTS_PER_ZONE, SIGNATURES = 5000, 200, 300
SERVICE_PORTS = [22, 23, 25, 53, 80, 110, 135, 139, 443, 445, 1433, 3306, 3389, 5432, 5900, 8080]
SHARE_OF_ODD_PORTS = 0.1
CATEGORIES = {1: b"A Network Trojan was detected", 2: b"Potentially Bad Traffic", 3: b"Misc activity"}
LINE = (
    b'{"timestamp":"%b.%06d+0000","flow_id":%d,"in_iface":"eth0","event_type":"alert","src_ip":"%b",'
    b'"src_port":%d,"dest_ip":"%b","dest_port":%d,"proto":"TCP","direction":"to_server","alert":%b}'
)
ALERT = (
    b'{"action":"allowed","gid":1,"signature_id":%d,"rev":3,'
    b'"signature":"ET SCAN Unusual inbound connection to a service M%d",'
    b'"category":"%b","severity":%d}'
)

Counts = Counter[tuple[str, int, int]]
"""Events by zone, window start and Suricata's severity."""


class Second(NamedTuple):
    lines: list[bytes]
    zones: NDArray[np.int64]


class Alerts:
    """A few sources, targets and signatures make most events. `expected` counts what has been drawn."""

    def __init__(self, seed: int = 1) -> None:
        self._random = random = np.random.default_rng(seed)
        octets = random.integers(11, 224, (SOURCES, 4)).tolist()
        self._sources = [b"%d.%d.%d.%d" % tuple(address) for address in octets]
        self._targets = [
            f"{prefix}.{host + 1}".encode() for prefix in PREFIXES for host in range(HOSTS_PER_ZONE)
        ]
        self._severities = random.choice([1, 2, 3], SIGNATURES, p=[0.1, 0.4, 0.5])
        self._ports = random.choice(SERVICE_PORTS, SIGNATURES)
        self._alerts = [
            ALERT % (2_010_000 + number, number, CATEGORIES[severity], severity)
            for number, severity in enumerate(self._severities.tolist())
        ]
        self.expected: Counts = Counter()
        # Hours ago, so that closing events are past too; and a second early, so that any input has two windows.
        self._next_s = (int(time.time()) // WINDOW_S - 48) * WINDOW_S - 1

    def seconds(self, events: int) -> Iterator[Second]:
        for first in range(0, events, EVENTS_PER_S):
            zones = self._skewed(len(ZONES), min(EVENTS_PER_S, events - first), exponent=0.5)
            signatures = self._skewed(SIGNATURES, len(zones))
            window = self._next_s // WINDOW_S * WINDOW_S
            drawn = Counter(zip(zones.tolist(), self._severities[signatures].tolist(), strict=True))
            self.expected.update({(ZONES[zone], window, level): n for (zone, level), n in drawn.items()})
            yield Second(self._lines(self._next_s, zones, signatures), zones)
            self._next_s += 1

    def closing(self, grace_s: int = 0) -> Second:
        """For every zone and partition, an event two windows and `grace_s` after the input."""
        zones = np.repeat(np.arange(len(ZONES)), PARTITIONS)
        return Second(self._lines(self._next_s + 2 * WINDOW_S + grace_s, zones, np.zeros_like(zones)), zones)

    def _lines(self, time_s: int, zones: NDArray[np.int64], signatures: NDArray[np.int64]) -> list[bytes]:
        random, size = self._random, len(zones)
        odd = random.random(size) < SHARE_OF_ODD_PORTS
        columns = zip(
            [iso(time_s).removesuffix("Z").encode()] * size,
            np.sort(random.integers(0, 10**6, size)).tolist(),
            random.integers(10**14, 2 * 10**15, size).tolist(),
            map(self._sources.__getitem__, self._skewed(SOURCES, size).tolist()),
            random.integers(1024, 65536, size).tolist(),
            map(
                self._targets.__getitem__,
                (zones * HOSTS_PER_ZONE + self._skewed(HOSTS_PER_ZONE, size)).tolist(),
            ),
            np.where(odd, random.integers(1, 65536, size), self._ports[signatures]).tolist(),
            map(self._alerts.__getitem__, signatures.tolist()),
            strict=True,
        )
        return [LINE % fields for fields in columns]

    def _skewed(self, choices: int, size: int, exponent: float = 1) -> NDArray[np.int64]:
        """By Zipf's law."""
        weights = np.arange(1, choices + 1, dtype=float) ** -exponent
        return self._random.choice(choices, size, p=weights / weights.sum())
