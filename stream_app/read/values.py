"""Turns the values that logs hold into the clean types of an event."""

import re
from collections.abc import Callable, Hashable
from socket import AF_INET6, inet_ntop, inet_pton
from typing import Any, TypeVar

LINE_LIMIT_BYTES = 256 * 1024
COUNT_LIMIT = 1_000_000_000
ABSENT = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "nan", "NaN", "(empty)"})
WITH_PORTS = frozenset({"tcp", "udp", "sctp"})

_MEMO_LIMIT = 70_000  # every port fits
_LONGEST_REMEMBERED = 300
_WHOLE = re.compile(r"\d{1,12}(?:[.,]00?)?|\d(?:[.,]\d{1,15})?[eE]\+?\d\d?", re.ASCII)
_GROUPED = re.compile(r"(?!\d+\.000$)\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,3}", re.ASCII)
_HIDDEN = {" ": "\x00", ",": "\x01"}
_REVEALED = {ord(stand_in): separator for separator, stand_in in _HIDDEN.items()}
_PROTOCOL_NAMES = {
    "1": "icmp",
    "2": "igmp",
    "6": "tcp",
    "17": "udp",
    "47": "gre",
    "50": "esp",
    "51": "ah",
    "58": "ipv6-icmp",
    "132": "sctp",
    "icmp6": "ipv6-icmp",
    "icmpv6": "ipv6-icmp",
}

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Unreadable(Exception):
    """A line cannot be counted; the message is the reason that the user sees."""

    def __init__(self, reason: str, cause: str = "malformed") -> None:
        super().__init__(reason)
        self.cause = cause


class Memo(dict[Key, Value]):
    """A function's answers in bounded memory. Unlike `lru_cache`, a hit costs one plain dict lookup."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        if len(self) >= _MEMO_LIMIT:
            self.clear()
        if not isinstance(key, str) or len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


def quoted(value: object) -> str:
    """Log text for a message: short, and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:60] + "...")


def unquoted(text: str, separators: str) -> str:
    """Takes out quotes, and hides the separators between them, so that the text can simply be split."""
    if '"' not in text:
        return text
    parts = text.split('"')
    inside = '"'.join(parts[1::2])
    for separator in separators:
        inside = inside.replace(separator, _HIDDEN[separator])
    parts[1::2] = inside.split('"')
    return "".join(parts)


def revealed(value: str) -> str:
    """Undoes `unquoted` for one value."""
    return value if value.isprintable() else value.translate(_REVEALED)


def ipv6(text: str) -> str | None:
    """The one short spelling of an IPv6 address (RFC 5952), if the text is one."""
    try:
        return inet_ntop(AF_INET6, inet_pton(AF_INET6, text))
    except (OSError, ValueError):
        return None


def _address(text: str | None) -> str | None:
    """An address in one spelling. Other text is kept, since firewalls can log a host's name."""
    if text is None or text in ABSENT:
        return None
    return (ipv6(text) or text) if ":" in text else text


def addresses(column: list[Any]) -> list[str | None]:
    # Most batches hold nothing but IPv4 addresses, which need no work.
    if all(column) and not "".join(column).encode().translate(None, b"0123456789."):
        return column
    return list(map(_address, column))


def texts(column: list[str | None]) -> list[str | None]:
    return column if all(column) else [text or None for text in column]


def whole_number(name: str, value: str | int, least: int, most: int) -> int:
    """Also reads what spreadsheets make of one, such as `443.0` and `1,200`."""
    text = re.sub(r"\D", "", str(value)) if _GROUPED.fullmatch(str(value)) else str(value)
    number = float(text.replace(",", ".")) if _WHOLE.fullmatch(text) else -1.0
    if not (least <= number <= most and number.is_integer()):
        raise Unreadable(f"the {name} {quoted(value)} is not a whole number from {least} to {most:,}")
    return int(number)


def _port(value: str | int | None) -> int | None:
    return None if value is None or value in ABSENT else whole_number("port", value, 0, 65535)


def _count(value: str | int | None) -> int:
    return 1 if value is None or value in ABSENT else whole_number("count", value, 1, COUNT_LIMIT)


def _protocol(value: str | int | None) -> str | None:
    if value is None or value in ABSENT:
        return None
    name = str(value).lower().lstrip("0") or "0"
    return _PROTOCOL_NAMES.get(name, name)


PORTS = Memo(_port)
COUNTS = Memo(_count)
PROTOCOLS = Memo(_protocol)
