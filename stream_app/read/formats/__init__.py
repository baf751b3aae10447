"""The vendors' formats. A new one is a module here and a line in one of the two lists.

`read` gives an event, or None for a line that is well formed but no event, or raises `Unreadable`.
"""

from typing import Protocol

from stream_app.read.event import Event
from stream_app.read.formats import (
    cef,
    cisco,
    ecs,
    eve,
    fast_alert,
    filterlog,
    fortigate,
    leef,
    netfilter,
    ocsf,
    panos,
    snort_json,
    vpc_flow,
    wazuh,
    zeek,
)
from stream_app.read.objects import Record
from stream_app.read.origin import Origin


class TextFormat(Protocol):
    NAME: str
    START: str
    """A pattern, without groups, for the start of a message in this format."""

    def read(self, text: str, origin: Origin) -> Event | None: ...


class JsonFormat(Protocol):
    NAME: str
    KEYS: set[str]
    """Every record that `claims` accepts has one of these at its top level."""

    def claims(self, record: Record) -> bool: ...

    def read(self, record: Record, origin: Origin) -> Event | eve.EveRecord | None: ...


TEXT_FORMATS: list[TextFormat] = [
    cisco,
    fast_alert,
    cef,
    leef,
    filterlog,
    panos,
    fortigate,
    vpc_flow,
    netfilter,  # last, because any text can precede its fields
]
JSON_FORMATS: list[JsonFormat] = [
    eve,
    ocsf,
    wazuh,
    snort_json,
    zeek,
    ecs,
]
