"""ArcSight's Common Event Format."""

import msgspec

from stream_app.forward.formats import facts
from stream_app.records import AlertRecord, Contributor

SEVERITIES = {"low": 3, "medium": 5, "high": 8, "critical": 10}

# CEF has no escape for the other control characters and line separators.
_BLANKED = dict.fromkeys(map(chr, [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029]), " ")
_HEADER_ESCAPES = str.maketrans(_BLANKED | {"\\": "\\\\", "|": "\\|"})
_VALUE_ESCAPES = str.maketrans(_BLANKED | {"\\": "\\\\", "=": "\\=", "\n": "\\n", "\r": "\\r"})


def cef(alert: AlertRecord) -> str:
    header = [facts.PRODUCT, facts.PRODUCT, facts.VERSION, alert.kind, facts.title(alert)]
    fields = facts.pruned(_standard_fields(alert))
    for key, (label, value) in _custom_fields(alert).items():
        if value not in (None, ""):
            fields |= {f"{key}Label": label, key: value}
    extension = " ".join(f"{key}={str(value).translate(_VALUE_ESCAPES)}" for key, value in fields.items())
    escaped = [part.translate(_HEADER_ESCAPES) for part in header]
    return "|".join(["CEF:0", *escaped, str(SEVERITIES[alert.severity]), extension])


def _standard_fields(alert: AlertRecord) -> dict[str, object]:
    top = facts.contributors(alert)
    return {
        "rt": facts.epoch_ms(alert.time),
        "externalId": alert.id,
        "cat": alert.kind,
        "msg": alert.summary,
        "start": alert.search and facts.epoch_ms(alert.search.start),
        "end": alert.search and facts.epoch_ms(alert.search.end),
        **_top_address(top.sources, "src", "c6a2"),
        **_top_address(top.targets, "dst", "c6a3"),
        "dpt": next(iter(facts.ports(alert)), None),
        "deviceExternalId": alert.sensor,
        "reason": alert.new_signatures and "New signatures: " + ", ".join(alert.new_signatures),
    }


def _top_address(parties: list[Contributor], ipv4_key: str, ipv6_key: str) -> dict[str, str]:
    return {ipv6_key if ":" in address else ipv4_key: address for address in facts.addresses(parties)[:1]}


def _custom_fields(alert: AlertRecord) -> dict[str, tuple[str, object]]:
    top = facts.contributors(alert)
    return {
        "cs1": ("zone", alert.zone),
        "cs2": ("incident", alert.incident),
        "cs3": ("state", alert.state),
        "cs4": ("sources", facts.shares(top.sources)),
        "cs5": ("signatures", facts.shares(top.signatures)),
        "cs6": ("search", alert.search and msgspec.json.encode(alert.search.filter).decode()),
        "flexString1": ("targets", facts.shares(top.targets)),
        "flexString2": ("ports", facts.shares(top.ports)),
        "cfp1": ("situation", alert.situation),
        "cfp2": ("threshold", alert.threshold),
        "cfp3": ("probability", alert.probability),
        "cfp4": ("expected", alert.expected and alert.expected.p50),
        "cn1": ("events", alert.events),
        "cn2": ("secondsToBreach", alert.seconds_to_breach),
        "cn3": ("clockOffsetSeconds", alert.clock_offset_s),
    }
