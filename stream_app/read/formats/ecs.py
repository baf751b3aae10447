"""Documents in the Elastic Common Schema, with nested or dotted keys."""

from bisect import bisect

from stream_app.read.event import SEVERITIES, Action, Event, Severity
from stream_app.read.grades import SEVERITY_WORDS, VERDICTS, by_priority, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Record, nested, text_at

NAME = "ecs"

_FIRST_SCORES = (22, 48, 74)  # of medium, high and critical, on Elastic's scale to 100
_NOT_TRAFFIC = {"authentication", "iam", "file", "process", "configuration"}


def _words(record: Record, path: str) -> list[str]:
    value = nested(record, path)
    return [word for word in (value if type(value) is list else [value]) if type(word) is str]


def is_categorised(record: Record) -> bool:
    return any(
        nested(record, path) for path in ("event.kind", "event.category", "event.type", "event.module")
    )


def claims(record: Record) -> bool:
    """A shipper's envelope is ECS too, but has not taken its line apart."""
    return "@timestamp" in record and bool(
        nested(record, "source.ip")
        or nested(record, "destination.ip")
        or nested(record, "event.kind") == "alert"
    )


def read(record: Record, origin: Origin) -> Event | None:
    action, categories = _verdict(record), _words(record, "event.category")
    kind = nested(record, "event.kind")
    if kind in ("alert", "signal") or "intrusion_detection" in categories:
        grade = detection(_severity(record), action)
    elif action and ("network" in categories or _NOT_TRAFFIC.isdisjoint(categories)):
        grade = decision(action)
    else:
        return None
    return origin.event(
        grade,
        text_at(record, "source.ip"),
        text_at(record, "destination.ip"),
        text_at(record, "destination.port"),
        text_at(record, "network.transport", "network.iana_number"),
        text_at(record, "panw.panos.threat.name", "rule.name", "rule.description", "rule.id"),
        stamp=text_at(record, "@timestamp"),
        sensor=text_at(record, "observer.name", "observer.hostname", "host.name", "agent.name"),
    )


def _verdict(record: Record) -> Action | None:
    types = _words(record, "event.type")
    if "denied" in types or "allowed" in types:
        return "denied" if "denied" in types else "allowed"
    # `success` and `failure` are no verdicts, but early modules put `allow` and `deny` in the outcome.
    return VERDICTS[text_at(record, "event.action")] or VERDICTS[text_at(record, "event.outcome")]


def _severity(record: Record) -> Severity:
    """`event.severity` is the producer's own number, so it is used only where its scale is known."""
    number = text_at(record, "event.severity")
    producer = (text_at(record, "event.module", "event.dataset", "observer.product") or "").lower()
    if producer.startswith(("suricata", "snort")) or "suricata" in record or "snort" in record:
        return by_priority(number)
    for word in (number, text_at(record, "log.level")):
        if word and word.lower() in SEVERITY_WORDS:
            return SEVERITY_WORDS[word.lower()]
    score = int(number) if number and number.isdecimal() and len(number) <= 3 else 0
    return SEVERITIES[1 + bisect(_FIRST_SCORES, score)]
