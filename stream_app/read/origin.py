"""What a line's wrappings say about it."""

from time import gmtime

from msgspec import Struct

from stream_app.read.clock import MOST_AHEAD_S, Clock, Stamp
from stream_app.read.event import Event
from stream_app.read.objects import Scalar
from stream_app.read.values import COUNTS, PORTS, PROTOCOLS, WITH_PORTS, Unreadable


class Origin(Struct, gc=False):
    """Filled in as a line is unwrapped; what an inner layer says replaces what an outer one said."""

    clock: Clock
    arrival: float
    stamp: str | None = None
    """From a syslog header."""
    shipped: Stamp | None = None
    """When a shipper read the line."""
    sensor: str | None = None
    program: str | None = None
    """The syslog tag. It is empty, rather than None, behind a header that has no tag."""
    repeats: int = 1
    format: str = "unknown"
    undated: bool = False

    def event(
        self,
        grade: int,
        src_ip: str | None,
        dst_ip: str | None,
        dst_port: Scalar,
        protocol: Scalar,
        signature: str | None,
        *,
        stamp: Stamp | None = None,
        sensor: str | None = None,
        count: Scalar = None,
    ) -> Event:
        """An event from a format's raw values, completed from the wrappings. Raises `Unreadable`."""
        self.sensor = sensor = sensor or self.sensor
        protocol_name, port = PROTOCOLS[protocol], PORTS[dst_port]
        return Event(
            self._time(stamp) if stamp else self._wrapping_time(),
            grade,
            src_ip,
            dst_ip,
            port if port or protocol_name in WITH_PORTS else None,
            protocol_name,
            signature,
            sensor,
            None,
            COUNTS[count] if count and count != "0" else 1,
        )

    def _time(self, stamp: Stamp) -> float:
        # Only a stamp that begins with its month can lack a year, which the shipper's time tells best.
        by_shipper = self.shipped and isinstance(stamp, str) and stamp[0].isalpha()
        return self.clock.time(stamp, self.sensor, self._first_seen() if by_shipper else self.arrival)

    def _first_seen(self) -> float:
        try:
            return min(self.arrival, self.clock.time(self.shipped or "", self.sensor, self.arrival))
        except Unreadable:
            return self.arrival

    def _wrapping_time(self) -> float:
        if not self.stamp:
            self.undated = not self.shipped
            return self._time(self.shipped) if self.shipped else self.arrival
        time = self._time(self.stamp)
        # A relay writes the present year into a date that had none, even where that puts it in the future.
        if time > self.arrival + MOST_AHEAD_S and self.stamp.startswith(
            f"{(year := gmtime(self.arrival).tm_year)}-"
        ):
            return self.clock.time(f"{year - 1}{self.stamp[4:]}", self.sensor, self.arrival)
        return time
