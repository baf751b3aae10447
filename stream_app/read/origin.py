"""What a line's wrappings say about it."""

from time import gmtime

from msgspec import Struct

from stream_app.read.clock import DAY_S, Clock
from stream_app.read.event import Event
from stream_app.read.values import COUNTS, PORTS, PROTOCOLS, WITH_PORTS, address


class Origin(Struct, gc=False):
    """Filled in as a line is unwrapped; what an inner layer says replaces what an outer one said."""

    clock: Clock
    arrival: float
    stamp: str | None = None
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
        dst_port: str | None,
        protocol: str | None,
        signature: str | None,
        *,
        stamp: str | None = None,
        sensor: str | None = None,
        count: str | None = None,
    ) -> Event:
        """A clean event from a format's raw values, completed from the wrappings. Raises `Unreadable`."""
        self.sensor = sensor = sensor or self.sensor
        protocol, port = PROTOCOLS[protocol], PORTS[dst_port]
        return Event(
            self.clock.time(stamp, sensor, self.arrival) if stamp else self._wrapping_time(),
            grade,
            address(src_ip),
            address(dst_ip),
            port if port or protocol in WITH_PORTS else None,
            protocol,
            signature or None,
            sensor,
            None,
            1 if count == "0" else COUNTS[count],
        )

    def _wrapping_time(self) -> float:
        if not self.stamp:
            self.undated = True
            return self.arrival
        time = self.clock.time(self.stamp, self.sensor, self.arrival)
        # A relay writes the present year into a date that had none, even where that puts it in the future.
        if time > self.arrival + 2 * DAY_S and self.stamp.startswith(
            f"{(year := gmtime(self.arrival).tm_year)}-"
        ):
            return self.clock.time(f"{year - 1}{self.stamp[4:]}", self.sensor, self.arrival)
        return time
