"""AWS VPC flow logs: the default fields, or those that a file's header names."""

from stream_app.read.event import Event
from stream_app.read.grades import VERDICTS, decision
from stream_app.read.origin import Origin
from stream_app.read.values import ABSENT, Unreadable, quoted

NAME = "aws_vpc_flow"
START = r"\d (?:\d{12}|unknown) eni-\w+ "

DEFAULT_FIELDS = (
    *("version", "account-id", "interface-id", "srcaddr", "dstaddr", "srcport", "dstport", "protocol"),
    *("packets", "bytes", "start", "end", "action", "log-status"),
)


def read(text: str, origin: Origin) -> Event | None:
    cells = text.split()
    if len(cells) < len(DEFAULT_FIELDS):
        raise Unreadable(f"the flow record has {len(cells)} fields, not the default {len(DEFAULT_FIELDS)}")
    return read_fields(dict(zip(DEFAULT_FIELDS, cells, strict=False)), origin)


def read_fields(flow: dict[str, str], origin: Origin) -> Event | None:
    word = flow.get("action", "-")
    if word in ABSENT:  # NODATA and SKIPDATA
        return None
    action = VERDICTS[word]
    if action is None:
        raise Unreadable(f"{quoted(word)} stands where ACCEPT or REJECT should; custom fields need a header")
    return origin.event(
        decision(action),
        flow.get("srcaddr"),
        flow.get("dstaddr"),
        flow.get("dstport"),
        flow.get("protocol"),
        None,
        stamp=flow.get("end") or flow.get("start"),
        sensor=flow.get("account-id"),
    )
