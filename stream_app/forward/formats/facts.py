"""What several formats say about an alert."""

from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from ipaddress import ip_address
from typing import Any

from stream_app.records import AlertRecord, Contributor, Contributors
from stream_app.times import epoch_s

PRODUCT = "Sitcast"
VERSION = version("sitcast")


def epoch_ms(time: str) -> int:
    return round(epoch_s(time) * 1000)


def title(alert: AlertRecord) -> str:
    return f"{PRODUCT} {alert.kind.replace('_', ' ')} alert for {alert.sensor or alert.zone}"


def contributors(alert: AlertRecord) -> Contributors:
    return alert.contributors or Contributors()


def addresses(parties: Iterable[Contributor]) -> list[str]:
    """The values that are IP addresses: a log can give a name, which a SIEM's address field refuses."""
    found = []
    for party in parties:
        with suppress(ValueError):
            found.append(str(ip_address(party.value.partition("%")[0])))
    return found


def ports(alert: AlertRecord) -> list[int]:
    return [int(port.value) for port in contributors(alert).ports if port.value.isdecimal()]


def shares(parties: Iterable[Contributor]) -> str:
    """Such as `192.0.2.7 (61%), 192.0.2.9 (12%)`."""
    return ", ".join(f"{party.value} ({party.share:.0%})" for party in parties)


def pruned(value: Any) -> Any:
    """Without nulls and empty values, which the schemas would rather see left out."""
    if not isinstance(value, dict):
        return value
    items = ((key, pruned(item)) for key, item in value.items())
    return {key: item for key, item in items if item not in (None, "", [], {})}
