"""Alerts that cannot be delivered as they are, kept until someone sends them again."""

from typing import Any

import msgspec
from aiokafka import ConsumerRecord
from msgspec import Struct

from stream_app.records import AlertRecord
from stream_app.times import epoch_s

RAW_LIMIT_BYTES = 2**16


class Parked(Struct, kw_only=True):
    """A record of the parked topic."""

    schema: int = 1
    sink: str
    reason: str
    partition: int
    offset: int
    alert: AlertRecord | None = None
    raw: str | None = None
    """The start of a record that is not an alert."""

    @property
    def key(self) -> bytes:
        return f"{self.sink}/{self.partition}/{self.offset}/{self.alert.id if self.alert else ''}".encode()


def parked(sink: str, reason: str, record: ConsumerRecord, alert: AlertRecord | None = None) -> Parked:
    raw = None if alert else (record.value or b"")[:RAW_LIMIT_BYTES].decode(errors="backslashreplace")
    return Parked(
        sink=sink, reason=reason, partition=record.partition, offset=record.offset, alert=alert, raw=raw
    )


def read_alert(value: bytes | None) -> AlertRecord:
    """Raises `ValueError` for what no format could write."""
    try:
        fields = msgspec.json.decode(value or b"", type=dict[str, Any])
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    alert = msgspec.convert({"opened": fields.get("time")} | fields, AlertRecord)
    for time in (alert.time, alert.opened, *((alert.search.start, alert.search.end) if alert.search else ())):
        if not 0 <= epoch_s(time) < 2**33:
            raise ValueError("it has an impossible time")
    return alert
