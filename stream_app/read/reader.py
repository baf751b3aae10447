"""Reads batches of records."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import orjson
from numpy.typing import NDArray

from stream_app.read.event import GRADE_INDEX, Event, Events, Grade, Reading, Rejection
from stream_app.settings import Settings

_IPTABLES = re.compile(
    r"(?:<\d+>)?(\w{3} +\d+ [\d:]+|\S+) (\S+) (.*?)IN=.*? SRC=(\S+) DST=(\S+) .*?PROTO=(\S+)(?: SPT=\d+ DPT=(\d+))?"
)


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._timezone = ZoneInfo(settings.timezone)

    def read(self, lines: Sequence[bytes | None], arrival: NDArray[np.float64] | float) -> Reading:
        rows, events, rejected, ignored = [], [], [], 0
        for row, (line, at) in enumerate(zip(lines, np.broadcast_to(arrival, len(lines)), strict=True)):
            try:
                event = self._line((line or b"").decode(), at)
            except Exception as error:
                rejected.append(Rejection(row, "malformed", f"cannot be read: {error}"))
                continue
            if event:
                rows.append(row)
                events.append(event)
            else:
                ignored += 1
        return Reading(Events.of(rows, events), ignored, rejected)

    def _time(self, value: Any, arrival: float) -> float:
        if not isinstance(value, str) or value.isdigit():
            return float(value)
        if value[0].isalpha():
            moment = datetime.strptime(f"{datetime.fromtimestamp(arrival, UTC).year} {value}", "%Y %b %d %X")
            if moment.timestamp() > arrival + 86400:
                moment = moment.replace(year=moment.year - 1)
        else:
            moment = datetime.fromisoformat(value)
        return moment.replace(tzinfo=moment.tzinfo or self._timezone).timestamp()

    def _line(self, text: str, at: float) -> Event | None:
        if found := _IPTABLES.match(text):
            stamp, host, prefix, src, dst, protocol, port = found.groups()
            allowed = "ALLOW" in prefix or "ACCEPT" in prefix
            grade = GRADE_INDEX[Grade("firewall", "allowed" if allowed else "denied", "low")]
            return Event(
                self._time(stamp, at), grade, src, dst, port and int(port), protocol.lower(), None, host
            )  # type: ignore[arg-type]
        r = orjson.loads(text)
        if "event_type" in r:
            if r["event_type"] != "alert":
                return None
            alert = r["alert"]
            r |= {"time": r["timestamp"], "dst_ip": r.get("dest_ip"), "dst_port": r.get("dest_port")}
            r |= {"signature": alert["signature"], "sensor": r.get("host"), "protocol": r.get("proto")}
            r["severity"] = {1: "high", 2: "medium"}.get(alert["severity"], "low")
            r["action"] = "denied" if alert.get("action") == "blocked" else "allowed"
        kind = r.get("kind") or "ids"
        action = r.get("action") or ("allowed" if kind == "ids" else "denied")
        grade = GRADE_INDEX[kind, action, r.get("severity") or "low"]  # type: ignore[index]
        port = int(r["dst_port"]) if r.get("dst_port") else None
        names = [r.get(name) or None for name in ("protocol", "signature", "sensor", "zone")]
        time = self._time(r["time"], at)
        return Event(time, grade, r.get("src_ip"), r.get("dst_ip"), port, *names, int(r.get("count") or 1))  # type: ignore
