"""The lifecycle of every sink."""

import os
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from stream_app.records import AlertRecord
from stream_app.settings import Settings
from stream_app.settings.sinks import BaseSinkSettings

Options = TypeVar("Options", bound=BaseSinkSettings)


class Change(NamedTuple):
    """An alert, and what the sink last heard of its incident if that is still open."""

    alert: AlertRecord
    previous: AlertRecord | None = None
    outdated: bool = False
    """The sink has had a later record of the incident."""


Verdict = str | None
"""None for an alert that was delivered, or why the receiver will never take it."""


class Unavailable(Exception):
    """Nothing was delivered, and the alerts are not to blame: an outage, or a wrong set-up."""

    def __init__(self, reason: str, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        self.retry_after_s = retry_after_s


class Refused(Exception):
    """The receiver will never take this batch, and does not say which alert is the cause."""


class Sink(ABC, Generic[Options]):
    """One destination. It connects when it is first used, and no reason that it gives holds a secret."""

    batch_size: ClassVar[int] = 500

    def __init__(self, options: Options, settings: Settings) -> None:
        self.options = options
        self.settings = settings

    @abstractmethod
    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        """Settle the first changes, at least one, or raise `Unavailable` or `Refused`."""

    @abstractmethod
    async def probe(self) -> str:
        """Say what could be checked without sending an alert, or raise `Unavailable`."""

    async def remind(self, open_alerts: Callable[[], list[AlertRecord]]) -> None:
        """Called about every second, for a receiver that forgets the incidents that are open."""
        return

    async def close(self) -> None:
        return


async def settle(sink: Sink[Any], changes: Sequence[Change]) -> list[Verdict]:
    """Like `sink.send`, but halves a refused batch until the cause is alone."""
    while True:
        try:
            return await sink.send(changes)
        except Refused as refusal:
            if len(changes) == 1:
                return [str(refusal)]
            changes = changes[: len(changes) // 2]


def explain(error: Exception) -> str:
    """Why a connection failed. The error's own text is left out, as it can quote a secret address."""
    cause = getattr(error, "certificate_error", None) or getattr(error, "os_error", error)
    match cause:
        case ssl.SSLCertVerificationError():
            detail = cause.verify_message.partition(",")[0].rstrip(".")
            return f"its certificate is not trusted ({detail}); check the host name and ca_file"
        case ssl.SSLError():
            return (
                f"TLS failed ({cause.reason}); check that the port speaks TLS, and cert_file if it wants one"
            )
        case TimeoutError():
            return "it did not answer in time; check the address, or raise timeout"
        case socket.gaierror():
            return "its host name was not found; check the address"
        case OSError(errno=int(number)):
            return f"{os.strerror(number).lower()}; check the address and that the receiver is running"
        case _:
            return f"the connection failed ({type(cause).__name__}); check the address"
