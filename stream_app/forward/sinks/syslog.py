"""Syslog: RFC 5424 messages over TCP (RFC 6587), TLS (RFC 5425) or UDP (RFC 5426)."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress

from stream_app.forward.formats import render
from stream_app.forward.formats.shorten import ever_shorter
from stream_app.forward.sinks.base import Change, Sink, Unavailable, Verdict, explain
from stream_app.forward.sinks.tls import tls_context
from stream_app.records import AlertRecord
from stream_app.settings import Settings
from stream_app.settings.sinks import SyslogSettings
from stream_app.times import epoch_s, iso

LEVELS = {"critical": 2, "high": 3, "medium": 4, "low": 5}
RESOLVED_LEVEL = 6
SETTLE_S = 0.5
DATAGRAM_GAP_S = 0.002


class Syslog(Sink[SyslogSettings]):
    def __init__(self, options: SyslogSettings, settings: Settings) -> None:
        super().__init__(options, settings)
        self._tls = tls_context(options) if options.protocol == "tls" else None
        self._address = (options.host, options.port or (6514 if self._tls else 514))
        self._octet_counting = options.framing == "octet" if options.framing else bool(self._tls)

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        messages = [self._message(change.alert) for change in changes]
        await self._transmit([message for message in messages if message])
        return [None if message else "it does not fit in max_bytes" for message in messages]

    async def probe(self) -> str:
        await self._transmit([])
        if self.options.protocol == "udp":
            return "the address is valid; UDP cannot show whether anything listens"
        return f"connected over {self.options.protocol.upper()}"

    def _message(self, alert: AlertRecord) -> bytes | None:
        """Shortened to fit, because a receiver cuts a long message into a broken one and junk."""
        level = RESOLVED_LEVEL if alert.state == "resolved" else LEVELS[alert.severity]
        priority = 8 * self.options.facility + level
        time = iso(epoch_s(alert.time))
        header = f"<{priority}>1 {time} {socket.gethostname()} sitcast - {alert.kind} - ".encode()
        messages = (header + render(version, self.options.format) for version in ever_shorter(alert))
        return next((message for message in messages if len(message) <= self.options.max_bytes), None)

    async def _transmit(self, messages: list[bytes]) -> None:
        try:
            if self.options.protocol == "udp":
                await self._over_udp(messages)
            else:
                await asyncio.wait_for(self._over_tcp(messages), self.options.timeout_s + SETTLE_S)
        except OSError as error:
            raise Unavailable(explain(error)) from None

    async def _over_tcp(self, messages: list[bytes]) -> None:
        """Syslog has no acknowledgement, so the end of the connection stands in for one.

        A receiver that keeps the connection open after the last byte, and closes it in good order
        only when we do, has read everything: one that stops earlier closes first, or resets.
        """
        reader, writer = await asyncio.open_connection(*self._address, ssl=self._tls)
        try:
            writer.write(b"".join(map(self._framed, messages)))
            await writer.drain()
            if await _ends_within(reader, SETTLE_S):
                raise Unavailable("it closed the connection early; check protocol, and the receiver's log")
            await _close_in_good_order(writer)
        except BaseException:
            writer.transport.abort()
            raise

    def _framed(self, message: bytes) -> bytes:
        return b"%d %b" % (len(message), message) if self._octet_counting else message + b"\n"

    async def _over_udp(self, messages: list[bytes]) -> None:
        """The timeout leaves out the sending, whose pauses would use it up at every attempt."""
        loop = asyncio.get_running_loop()
        lookup = loop.getaddrinfo(*self._address, type=socket.SOCK_DGRAM)
        family, kind, _, _, address = (await asyncio.wait_for(lookup, self.options.timeout_s))[0]
        with socket.socket(family, kind) as link:
            link.setblocking(False)
            await loop.sock_connect(link, address)
            for message in messages:
                await loop.sock_sendall(link, message)
                await asyncio.sleep(DATAGRAM_GAP_S)  # A burst would overflow the receiver's buffer.
            # A connected socket raises here if the host answers that nothing listens.
            with suppress(TimeoutError):
                await asyncio.wait_for(loop.sock_recv(link, 1), SETTLE_S)


async def _close_in_good_order(writer: asyncio.StreamWriter) -> None:
    """Raises if the receiver resets. A second handle keeps the socket, which asyncio would drop at once."""
    with writer.get_extra_info("socket").dup() as link:
        writer.close()
        await writer.wait_closed()
        link.shutdown(socket.SHUT_WR)
        while await asyncio.get_running_loop().sock_recv(link, 4096):
            pass


async def _ends_within(reader: asyncio.StreamReader, seconds: float) -> bool:
    try:
        await asyncio.wait_for(reader.read(), seconds)
    except TimeoutError:
        return False
    return True
