"""Documents in the Elastic Common Schema, with nested or dotted keys."""

from bisect import bisect
from typing import Any

from msgspec import Struct, field

from stream_app.read.event import SEVERITIES, Action, Event, Severity
from stream_app.read.grades import SEVERITY_WORDS, VERDICTS, by_priority, decision, detection
from stream_app.read.objects import Record, Scalar, as_text, nested, shaped
from stream_app.read.origin import Origin

NAME = "ecs"
KEYS = {"source", "destination", "event", "source.ip", "destination.ip", "event.kind"}

_FIRST_SCORES = (22, 48, 74)  # of medium, high and critical, on Elastic's scale to 100
_NOT_TRAFFIC = {"authentication", "iam", "file", "process", "configuration"}
_Words = list[str] | str | None


class Categories(Struct, frozen=True):
    kind: _Words = None
    category: _Words = None
    type: _Words = None
    action: _Words = None
    outcome: _Words = None
    severity: str | int | float | None = None
    module: str | None = None
    dataset: str | None = None


class Endpoint(Struct, frozen=True):
    ip: _Words = None
    port: Scalar = None


class Network(Struct, frozen=True):
    transport: str | None = None
    iana_number: Scalar = None


class Named(Struct, frozen=True):
    """A rule or an observer."""

    name: _Words = None
    hostname: str | None = None
    product: str | None = None
    description: _Words = None
    id: list[Scalar] | Scalar = None


class Document(Struct):
    timestamp: str | int | float = field(name="@timestamp")
    event: Categories = Categories()
    source: Endpoint = Endpoint()
    destination: Endpoint = Endpoint()
    network: Network = Network()
    rule: Named = Named()
    observer: Named = Named()
    host: Any = None
    agent: Any = None


_SECTIONS = frozenset(Document.__struct_fields__)


def is_categorised(record: Record) -> bool:
    return any(
        nested(record, path) for path in ("event.kind", "event.category", "event.type", "event.module")
    )


def claims(record: Record) -> bool:
    """A shipper's envelope is ECS too, but has not taken its line apart."""
    if "@timestamp" not in record:
        return False
    return bool(nested(record, "source.ip") or nested(record, "destination.ip")) or (
        nested(record, "event.kind") == "alert"
    )


def read(record: Record, origin: Origin) -> Event | None:
    document = shaped(_without_dots(record), Document)
    event, rule, observer = document.event, document.rule, document.observer
    action, categories = _verdict(event), _listed(event.category)
    if event.kind in ("alert", "signal") or "intrusion_detection" in categories:
        grade = detection(_severity(document, record), action)
    elif action and ("network" in categories or _NOT_TRAFFIC.isdisjoint(categories)):
        grade = decision(action)
    else:
        return None
    threat = nested(record, "panw.panos.threat.name") if event.module == "panw" or "panw" in record else None
    return origin.event(
        grade,
        as_text(document.source.ip),
        as_text(document.destination.ip),
        document.destination.port,
        document.network.transport or document.network.iana_number,
        as_text(threat or rule.name or rule.description or rule.id),
        stamp=document.timestamp,
        sensor=as_text(observer.name or observer.hostname or document.host or document.agent),
    )


def _without_dots(record: Record) -> Record:
    if "." not in "".join(record):
        return record
    sections = {
        name: dict(value) if type(value) is dict else value
        for name, value in record.items()
        if "." not in name
    }
    for key, value in record.items():
        name, dot, rest = key.partition(".")
        if dot and name in _SECTIONS and type(section := sections.setdefault(name, {})) is dict:
            section[rest] = value
    return sections


def _listed(words: _Words) -> list[str]:
    return [words] if isinstance(words, str) else words or []


def _verdict(event: Categories) -> Action | None:
    types = _listed(event.type)
    if "denied" in types or "allowed" in types:
        return "denied" if "denied" in types else "allowed"
    # `success` and `failure` are no verdicts, but early modules put `allow` and `deny` in the outcome.
    return VERDICTS[as_text(event.action)] or VERDICTS[as_text(event.outcome)]


def _severity(document: Document, record: Record) -> Severity:
    """`event.severity` is the producer's own number, so it is used only where its scale is known."""
    event = document.event
    producer = (event.module or event.dataset or document.observer.product or "").lower()
    if producer.startswith(("suricata", "snort")) or "suricata" in record or "snort" in record:
        return by_priority(str(event.severity))
    for word in (event.severity, nested(record, "log.level")):
        if type(word) is str and word.lower() in SEVERITY_WORDS:
            return SEVERITY_WORDS[word.lower()]
    score = event.severity or 0
    if isinstance(score, str):
        score = float(score) if score.isdecimal() else 0
    return SEVERITIES[1 + bisect(_FIRST_SCORES, score)]
