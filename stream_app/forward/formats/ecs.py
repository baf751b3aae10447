"""Elastic Common Schema."""

from typing import Any

import msgspec

from stream_app.forward.formats import facts
from stream_app.records import AlertRecord, is_threat

# The numbers that Elastic Security gives to its own four severities.
SEVERITIES = {"low": 21, "medium": 47, "high": 73, "critical": 99}


def ecs(alert: AlertRecord) -> dict[str, Any]:
    top = facts.contributors(alert)
    sources, targets = facts.addresses(top.sources), facts.addresses(top.targets)
    document: dict[str, Any] = facts.pruned(
        {
            "@timestamp": alert.time,
            "ecs": {"version": "8.17.0"},
            "message": alert.summary,
            "event": {
                "kind": "alert",
                "category": ["intrusion_detection" if is_threat(alert.kind) else "host"],
                "type": ["info"],
                "action": alert.state,
                "id": alert.id,
                "module": "sitcast",
                "dataset": "sitcast.alerts",
                "severity": SEVERITIES[alert.severity],
                "risk_score": alert.situation,
                "start": alert.opened,
                "end": alert.time if alert.state == "resolved" else None,
            },
            "rule": {"id": alert.kind, "name": facts.title(alert)},
            "observer": {"vendor": facts.PRODUCT, "product": facts.PRODUCT, "version": facts.VERSION},
            "network": {"name": alert.zone},
            "source": {"ip": next(iter(sources), None)},
            "destination": {"ip": next(iter(targets), None), "port": next(iter(facts.ports(alert)), None)},
            "related": {"ip": list(dict.fromkeys(sources + targets))},
            "sitcast": msgspec.to_builtins(alert),
        }
    )
    return document
