"""The records that Sitcast publishes. Users' programs rely on these names."""

from typing import Literal, get_args

from msgspec import Struct

AlertSeverity = Literal["low", "medium", "high", "critical"]
AlertState = Literal["open", "update", "resolved"]
AlertKind = Literal["forecast", "threshold", "surge", "sensor_silent", "sensor_clock"]
Level = Literal["calm", "low", "moderate", "high", "critical"]

SEVERITY_RANK: dict[str, int] = {severity: rank for rank, severity in enumerate(get_args(AlertSeverity), 1)}


def is_threat(kind: str) -> bool:
    """Alerts of the other kinds are about a sensor's health."""
    return not kind.startswith("sensor_")


class Contributor(Struct):
    """A source, target, port or signature, with its share (0 to 1) of the situation value."""

    value: str
    events: int
    share: float


class Contributors(Struct):
    """What made a situation value, greatest share first."""

    sources: list[Contributor] = []
    targets: list[Contributor] = []
    ports: list[Contributor] = []
    signatures: list[Contributor] = []
    approximate: bool = False


class ForecastStep(Struct):
    """One window ahead: the 80% band, the median, and the probability of being at the threshold."""

    window_start: str
    p10: float
    p50: float
    p90: float
    p_breach: float


class ModelStatus(Struct):
    """How far the zone's model can be trusted."""

    warming_up: bool
    relative_error: float | None
    """Recent one-step error over the last-value forecast's; below 1 is better."""
    state: str
    """`ok`, or a word for the way in which the model is recovering."""


class ForecastRecord(Struct, kw_only=True):
    """One zone in one window."""

    schema: int = 1
    id: str
    zone: str
    window_start: str
    window_end: str
    events: int
    situation: float
    level: Level
    threshold: float
    forecast: list[ForecastStep]
    contributors: Contributors
    model: ModelStatus
    sensors: dict[str, int] = {}
    """Events by sensor."""
    ignored: int = 0
    """Events that an ignore rule matched; they are not in `events`."""
    late: int = 0
    """Events of earlier windows that arrived too late to count, since the previous record."""
    missing: bool = False
    """The zone's steady sensors were silent, so the value says nothing about its safety."""
    maintenance: bool = False


class Band(Struct):
    """What the model expected of a window."""

    p10: float
    p50: float
    p90: float


class Search(Struct):
    """Where to find the raw events behind an alert."""

    start: str
    end: str
    filter: dict[str, list[str]]
    """An event matches if, for each native field named, it has one of the values (or is in a network)."""


class AlertRecord(Struct, kw_only=True):
    """One change in an incident."""

    schema: int = 1
    id: str
    incident: str
    state: AlertState
    kind: AlertKind
    zone: str
    time: str
    severity: AlertSeverity
    summary: str
    opened: str
    """The `time` of the incident's first record."""
    historic: bool = False
    situation: float | None = None
    threshold: float | None = None
    expected: Band | None = None
    events: int | None = None
    usual_events: float | None = None
    probability: float | None = None
    """Of reaching the threshold within the horizon."""
    seconds_to_breach: int | None = None
    contributors: Contributors | None = None
    new_signatures: list[str] = []
    search: Search | None = None
    sensor: str | None = None
    clock_offset_s: int | None = None
    likely_timezone: str | None = None


class RejectedRecord(Struct, kw_only=True):
    """Input that was not counted."""

    schema: int = 1
    id: str
    cause: str
    """One word, such as `malformed`, `oversized`, `time` or `late`."""
    reason: str
    topic: str
    partition: int
    offset: int
    last_offset: int | None = None
    """Set where the record stands for several events, from `offset` to here."""
    count: int = 1
    sensor: str | None = None
    zone: str | None = None
    raw: str | None = None
    """The start of the record, with bytes that are not UTF-8 escaped."""
