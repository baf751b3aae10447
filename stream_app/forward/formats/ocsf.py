"""OCSF 1.8 Detection Finding."""

from typing import Any

import msgspec

from stream_app.forward.formats import facts
from stream_app.records import AlertRecord

CLASS_UID = 2004
ACTIVITIES = {"open": (1, "Create"), "update": (2, "Update"), "resolved": (3, "Close")}
STATUSES = {"open": (1, "New"), "update": (2, "In Progress"), "resolved": (4, "Resolved")}
SEVERITY_IDS = {"low": 2, "medium": 3, "high": 4, "critical": 5}
RULE, STATISTICAL, LEARNING = 1, 3, 4
ANALYTIC_TYPES = {"forecast": LEARNING, "surge": STATISTICAL}
IP_ADDRESS = 2


def ocsf(alert: AlertRecord) -> dict[str, Any]:
    activity_id, activity = ACTIVITIES[alert.state]
    status_id, status = STATUSES[alert.state]
    finding: dict[str, Any] = facts.pruned(
        {
            "category_uid": 2,
            "category_name": "Findings",
            "class_uid": CLASS_UID,
            "class_name": "Detection Finding",
            "activity_id": activity_id,
            "activity_name": activity,
            "type_uid": CLASS_UID * 100 + activity_id,
            "type_name": f"Detection Finding: {activity}",
            "time": facts.epoch_ms(alert.time),
            "start_time": alert.search and facts.epoch_ms(alert.search.start),
            "end_time": alert.search and facts.epoch_ms(alert.search.end),
            "severity_id": SEVERITY_IDS[alert.severity],
            "severity": alert.severity.title(),
            "status_id": status_id,
            "status": status,
            "is_alert": alert.state != "resolved",
            "message": alert.summary,
            "risk_score": None if alert.situation is None else round(alert.situation),
            "confidence_score": None if alert.probability is None else round(100 * alert.probability),
            "metadata": {
                "version": "1.8.0",
                "uid": alert.id,
                "product": {"name": facts.PRODUCT, "vendor_name": facts.PRODUCT, "version": facts.VERSION},
            },
            "finding_info": _finding_info(alert),
            "resources": [{"type": "Network zone", "name": alert.zone}],
            **_parties(alert),
            "unmapped": msgspec.to_builtins(alert),
        }
    )
    return finding


def _finding_info(alert: AlertRecord) -> dict[str, Any]:
    return {
        "uid": alert.incident,
        "title": facts.title(alert),
        "types": [alert.kind],
        "analytic": {"name": alert.kind, "type_id": ANALYTIC_TYPES.get(alert.kind, RULE)},
        "created_time": facts.epoch_ms(alert.opened),
        "modified_time": facts.epoch_ms(alert.time),
    }


def _parties(alert: AlertRecord) -> dict[str, Any]:
    """Each address is evidence on its own, since top sources and top targets are not pairs."""
    top = facts.contributors(alert)
    ends = [("src_endpoint", address) for address in facts.addresses(top.sources)]
    ends += [("dst_endpoint", address) for address in facts.addresses(top.targets)]
    return {
        "evidences": [{end: {"ip": address}} for end, address in ends],
        "observables": [
            {"name": f"evidences[{index}].{end}.ip", "type_id": IP_ADDRESS, "value": address}
            for index, (end, address) in enumerate(ends)
        ],
    }
