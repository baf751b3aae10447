"""The Open Cybersecurity Schema Framework: findings, and network activity that has a verdict."""

from stream_app.read.event import Action, Event, Severity
from stream_app.read.grades import VERDICTS, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Record, Unreadable, text_at

NAME = "ocsf"

_FINDINGS = ("2001", "2004")
_NETWORK_ACTIVITY = "4001"
_UPDATE_OR_CLOSE_FINDING = ("2", "3")
_CLOSE_CONNECTION = "2"
_SEVERITIES: dict[str | None, Severity] = {
    "1": "info",
    "3": "medium",
    "4": "high",
    "5": "critical",
    "6": "critical",
}
_ACTIONS: dict[str | None, Action] = {"1": "allowed", "2": "denied"}
# Blocked, quarantined, isolated, dropped, reset, rejected and unauthorized.
_DISPOSITIONS = _ACTIONS | dict.fromkeys(("3", "4", "6", "21", "25", "26"), _ACTIONS["2"])


def claims(record: Record) -> bool:
    return "class_uid" in record


def read(record: Record, origin: Origin) -> Event | None:
    class_uid, activity = text_at(record, "class_uid") or "", text_at(record, "activity_id")
    action = (
        _ACTIONS.get(text_at(record, "action_id"))
        or _DISPOSITIONS.get(text_at(record, "disposition_id"))
        or VERDICTS[text_at(record, "action", "disposition")]
    )
    is_network = len(class_uid) == 4 and class_uid.startswith("40")
    if class_uid in _FINDINGS and activity in _UPDATE_OR_CLOSE_FINDING:
        return None
    if class_uid in _FINDINGS or (is_network and record.get("is_alert") is True):
        grade = detection(_SEVERITIES.get(text_at(record, "severity_id"), "low"), action)
    elif action and (
        _is_connection(class_uid, activity, action) or (is_network and _is_refusal(record, action))
    ):
        grade = decision(action)
    else:
        return None
    stamp = text_at(record, "time", "time_dt")
    if stamp is None:
        raise Unreadable("the OCSF event has no `time`", "time")
    evidences = record["evidences"] if type(record.get("evidences")) is list else []
    places = [record, *(evidence for evidence in evidences if type(evidence) is dict)]
    return origin.event(
        grade,
        _first(places, "src_endpoint.ip"),
        _first(places, "dst_endpoint.ip"),
        _first(places, "dst_endpoint.port"),
        _first(places, "connection_info.protocol_name", "connection_info.protocol_num"),
        text_at(record, "finding_info.title", "finding.title", "firewall_rule.name"),
        stamp=stamp,
        sensor=text_at(record, "device.hostname", "device.name", "metadata.product.name"),
        count=text_at(record, "count"),
    )


def _first(places: list[Record], *paths: str) -> str | None:
    for place in places:
        if (found := text_at(place, *paths)) and found != "-1":
            return found
    return None


def _is_connection(class_uid: str, activity: str | None, action: Action) -> bool:
    return class_uid == _NETWORK_ACTIVITY and (activity, action) != (_CLOSE_CONNECTION, "allowed")


def _is_refusal(record: Record, action: Action) -> bool:
    return action == "denied" and text_at(record, "dst_endpoint.ip") is not None
