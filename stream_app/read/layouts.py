"""The native event, and a team's own layouts, which give its fields other names and words."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from stream_app.read import columns
from stream_app.read.clock import Clock
from stream_app.read.event import GRADE_INDEX, SEVERITIES, Action, Events, Grade, Kind, Severity
from stream_app.read.grades import SEVERITY_WORDS, VERDICTS
from stream_app.read.objects import Record, as_text, nested
from stream_app.read.stamps import Spelling
from stream_app.read.values import ABSENT, COUNTS, PORTS, Memo, Unreadable, quoted, texts
from stream_app.read.vocabulary import Vocabularies
from stream_app.settings.inputs import LayoutSettings

NATIVE = "native"


class NativeEvent(Struct, gc=False, omit_defaults=True):
    """A native event written exactly. One with looser values is read as a `Row`."""

    time: str | float
    kind: Kind | None = None
    action: Action | None = None
    severity: Severity | None = None
    src_ip: str | None = None
    dst_ip: str | None = None
    dst_port: int | None = None
    protocol: str | None = None
    signature: str | None = None
    sensor: str | None = None
    zone: str | None = None
    count: int | None = None


FIELDS = NativeEvent.__struct_fields__
_SENSOR = FIELDS.index("sensor")
Columns = dict[str, list[Any]]
"""Raw values by native field."""


def native_columns(events: Sequence[NativeEvent]) -> Columns:
    return {
        "time": [event.time for event in events],
        "kind": [event.kind for event in events],
        "action": [event.action for event in events],
        "severity": [event.severity for event in events],
        "src_ip": [event.src_ip for event in events],
        "dst_ip": [event.dst_ip for event in events],
        "dst_port": [event.dst_port for event in events],
        "protocol": [event.protocol for event in events],
        "signature": [event.signature for event in events],
        "sensor": [event.sensor for event in events],
        "zone": [event.zone for event in events],
        "count": [event.count for event in events],
    }


class Row(NamedTuple):
    """A record's raw values in the order of `FIELDS`, waiting to be read with the rest of its batch."""

    layout: "Layout"
    values: list[Any]


def row_columns(rows: Iterable[list[Any]]) -> Columns:
    return {
        field: [
            value and value.strip() if value is None or type(value) is str else as_text(value)
            for value in column
        ]
        for field, column in zip(FIELDS, zip(*rows, strict=True), strict=True)
    }


class Layout:
    def __init__(self, name: str, settings: LayoutSettings) -> None:
        self.name = name
        self.time_sources = settings.time
        self.sources: dict[str, str] = {field: getattr(settings, field) or field for field in FIELDS[1:]}
        self.named = [*settings.time, *filter(None, (getattr(settings, field) for field in FIELDS[1:]))]
        """The fields or columns that the settings mention."""
        self._paths = [self.time_sources[0], *self.sources.values()]
        self._is_flat = not any("." in path for path in self._paths)
        self.spelling = Spelling(settings.date_order, settings.time_format)
        self._defaults = settings.defaults
        self._severities = SEVERITY_WORDS | {word.lower(): ours for word, ours in settings.severities.items()}
        self._actions = {word.lower(): ours for word, ours in settings.actions.items()}
        self._grades = Memo(self._grade)

    def has_time(self, record: Record) -> bool:
        return all(nested(record, source) is not None for source in self.time_sources)

    def row(self, record: Record, sensor: str | None) -> Row:
        values = (
            list(map(record.get, self._paths)) if self._is_flat else [nested(record, p) for p in self._paths]
        )
        if len(self.time_sources) > 1:
            values[0] = " ".join([as_text(nested(record, source)) or "" for source in self.time_sources])
        if not values[_SENSOR] and "sensor" not in self._defaults:
            values[_SENSOR] = sensor
        return Row(self, values)

    def read(
        self,
        lines: NDArray[np.int64],
        raw: Columns,
        arrival: NDArray[np.float64],
        clock: Clock,
        spelling: Spelling,
        known: Vocabularies,
    ) -> tuple[Events, columns.Faults]:
        """An event for each row, and the rows that must be left out."""
        raw = {field: [None] * len(lines) for field in FIELDS if field not in raw} | raw
        for field, default in self._defaults.items():
            raw[field] = [value or default for value in raw[field]]
        faults: columns.Faults = {}
        sensors = texts(raw["sensor"])
        grades = list(zip(raw["kind"], raw["action"], raw["severity"], strict=True))
        counts = columns.cleaned(COUNTS, raw["count"], faults, 1)
        events = Events(
            lines,
            columns.times(raw["time"], sensors, arrival, clock, spelling, faults),
            np.frombuffer(bytes(columns.cleaned(self._grades, grades, faults, 0)), np.uint8).astype(np.int64),
            np.fromiter(counts, np.int64, len(counts)),
            known.src_ip.encode(raw["src_ip"]),
            known.dst_ip.encode(raw["dst_ip"]),
            known.dst_port.encode(columns.cleaned(PORTS, raw["dst_port"], faults, None)),
            raw["protocol"],
            known.signature.encode(raw["signature"]),
            sensors,
            texts(raw["zone"]),
        )
        return events, faults

    def _grade(self, words: tuple[str | None, str | None, str | None]) -> int:
        kind_word, action_word, severity_word = ("" if w is None or w in ABSENT else w.lower() for w in words)
        if kind_word not in ("firewall", "ids", ""):
            raise Unreadable(f"the kind {quoted(words[0])} is neither firewall nor ids")
        kind: Kind = "firewall" if kind_word == "firewall" else "ids"
        action = self._actions.get(action_word) or (VERDICTS[action_word] if len(action_word) < 64 else None)
        if action_word and not action:
            raise Unreadable(
                f"the action {quoted(words[1])} is neither allowed nor denied; map it in a layout's `actions`"
            )
        severity = self._severities.get(severity_word or "low")
        if not severity:
            raise Unreadable(
                f"the severity {quoted(words[2])} is not one of {', '.join(SEVERITIES)}; "
                "map it in a layout's `severities`"
            )
        return GRADE_INDEX[Grade(kind, action or ("denied" if kind == "firewall" else "allowed"), severity)]
