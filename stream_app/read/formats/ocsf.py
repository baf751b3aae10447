"""The Open Cybersecurity Schema Framework: findings, and network activity that has a verdict."""

from msgspec import Struct

from stream_app.read.event import Action, Event, Severity
from stream_app.read.grades import VERDICTS, decision, detection
from stream_app.read.objects import Record, Scalar, shaped
from stream_app.read.origin import Origin

NAME = "ocsf"
KEYS = {"class_uid"}

_FINDINGS = (2001, 2004)
_NETWORK_CLASSES = range(4001, 5000)
_CONNECTIONS = 4001
_UPDATE_OR_CLOSE_FINDING = (2, 3)
_CLOSE_CONNECTION = 2
_SEVERITIES: dict[int | None, Severity] = {1: "info", 3: "medium", 4: "high", 5: "critical", 6: "critical"}
_ACTIONS: dict[int | None, Action] = {1: "allowed", 2: "denied"}
# Quarantined, isolated, dropped, reset, rejected and unauthorized.
_DISPOSITIONS = _ACTIONS | dict.fromkeys((3, 4, 6, 21, 25, 26), _ACTIONS[2])


class Endpoint(Struct):
    ip: str | None = None
    port: Scalar = None


class Connection(Struct):
    protocol_name: str | None = None
    protocol_num: int | None = None


class Named(Struct):
    """A device, product, rule or finding."""

    hostname: str | None = None
    name: str | None = None
    title: str | None = None


class Metadata(Struct):
    product: Named | None = None


class Evidence(Struct, kw_only=True):
    src_endpoint: Endpoint | None = None
    dst_endpoint: Endpoint | None = None
    connection_info: Connection | None = None


class Activity(Evidence, kw_only=True):
    class_uid: int
    time: int | float | str
    activity_id: int | None = None
    action_id: int | None = None
    disposition_id: int | None = None
    action: str | None = None
    disposition: str | None = None
    severity_id: int | None = None
    is_alert: bool | None = None
    count: Scalar = None
    evidences: list[Evidence] | None = None
    finding_info: Named | None = None
    finding: Named | None = None
    firewall_rule: Named | None = None
    device: Named | None = None
    metadata: Metadata | None = None


def claims(record: Record) -> bool:
    return "class_uid" in record


def read(record: Record, origin: Origin) -> Event | None:
    if not str(record["class_uid"]).startswith(("200", "4")):
        return None
    activity = shaped(record, Activity)
    grade = _grade(activity)
    if grade is None:
        return None
    source = target = connection = None
    for place in (activity, *(activity.evidences or ())):
        source, target = source or place.src_endpoint, target or place.dst_endpoint
        connection = connection or place.connection_info
    rule = activity.finding_info or activity.finding or activity.firewall_rule
    device = activity.device or (activity.metadata.product if activity.metadata else None)
    return origin.event(
        grade,
        source.ip if source else None,
        target.ip if target else None,
        target.port if target and target.port != -1 else None,
        connection.protocol_name or max(connection.protocol_num or 0, 0) or None if connection else None,
        rule.title or rule.name if rule else None,
        stamp=activity.time,
        sensor=device.hostname or device.name if device else None,
        count=activity.count,
    )


def _grade(activity: Activity) -> int | None:
    action = (
        _ACTIONS.get(activity.action_id)
        or _DISPOSITIONS.get(activity.disposition_id)
        or VERDICTS[activity.action or activity.disposition]
    )
    is_finding, is_network = activity.class_uid in _FINDINGS, activity.class_uid in _NETWORK_CLASSES
    if is_finding and activity.activity_id in _UPDATE_OR_CLOSE_FINDING:
        return None
    if is_finding or (is_network and activity.is_alert):
        return detection(_SEVERITIES.get(activity.severity_id, "low"), action)
    if activity.class_uid == _CONNECTIONS:
        is_decision = action == "denied" or (action and activity.activity_id != _CLOSE_CONNECTION)
    else:
        is_decision = (
            is_network and action == "denied" and bool(activity.dst_endpoint and activity.dst_endpoint.ip)
        )
    return decision(action) if is_decision else None
