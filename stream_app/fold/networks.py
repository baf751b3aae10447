"""Finds the most specific network that holds an address."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Network, IPv6Network
from socket import AF_INET, AF_INET6, inet_pton

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.keys import numbers_of

NO_MATCH = -1
CACHE_LIMIT = 100_000
_LONGEST_ADDRESS = 64
_IPV4_IN_IPV6 = 0xFFFF << 32


class NetworkMap(dict[str | None, int]):
    """Maps the text of an address to its network's number, remembering a bounded set of answers."""

    def __init__(self, networks: Iterable[tuple[IPv4Network | IPv6Network, int]]) -> None:
        tables: dict[tuple[bool, int], dict[int, int]] = {}
        for network, number in networks:
            host_bits = network.max_prefixlen - network.prefixlen
            table = tables.setdefault((network.version == 6, host_bits), {})
            table[int(network.network_address) >> host_bits] = number
        self._tables = [
            [(bits, table) for (is_six, bits), table in sorted(tables.items()) if is_six == six]
            for six in (False, True)
        ]
        self.has_networks = bool(tables)

    def __missing__(self, address: str | None) -> int:
        if address is None or len(address) > _LONGEST_ADDRESS:
            return NO_MATCH
        if len(self) >= CACHE_LIMIT:
            self.clear()
        found = self[address] = self._search(address)
        return found

    def _search(self, address: str) -> int:
        six = ":" in address
        try:
            value = int.from_bytes(inet_pton(AF_INET6 if six else AF_INET, address.partition("%")[0]))
        except (OSError, ValueError):  # some firewalls log a name in place of an address
            return NO_MATCH
        if value >> 32 << 32 == _IPV4_IN_IPV6:
            six, value = False, value - _IPV4_IN_IPV6
        for host_bits, table in self._tables[six]:
            if value >> host_bits in table:
                return table[value >> host_bits]
        return NO_MATCH

    def numbers(self, addresses: Sequence[str | None]) -> NDArray[np.int64]:
        if not self.has_networks:
            return np.full(len(addresses), NO_MATCH)
        return numbers_of(addresses, self)
