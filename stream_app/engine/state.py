"""What is remembered of a zone."""

import msgspec
from msgspec import Struct

from stream_app.alert.coverage import Coverage
from stream_app.alert.threats import Threats

SENSORS_KEY = "\x01sensors"
"""The key of the sensors' health. No zone's name has a control character."""
RECENT_VALUES = 288


class ZoneState(Struct):
    window: int
    """The last one that it was stepped through."""
    last_event: int
    """The last window in which it had an event."""
    values: list[float | None] = []
    """The latest situation values, oldest first; None where data was missing or the zone was muted."""
    coverage: Coverage = msgspec.field(default_factory=Coverage)
    threats: Threats = msgspec.field(default_factory=Threats)
