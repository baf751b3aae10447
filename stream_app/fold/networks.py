"""Finds the most specific network that holds an address."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network
from socket import AF_INET, AF_INET6, inet_pton

import numpy as np
from numpy.typing import NDArray

from stream_app.read.vocabulary import Column

NO_MATCH = -1
_LONGEST_ADDRESS = 64
_IPV4_IN_IPV6 = 0xFFFF << 32


class NetworkMap:
    """Maps the text of an address to its network's number."""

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

    def number(self, address: str | None) -> int:
        if address is None or len(address) > _LONGEST_ADDRESS:
            return NO_MATCH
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

    def numbers(self, addresses: Column[str | None]) -> NDArray[np.int64]:
        return (
            addresses.numbers(self.number) if self.has_networks else np.full(len(addresses.codes), NO_MATCH)
        )
