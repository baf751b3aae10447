"""FortiGate's `key=value` logs."""

from msgspec import DecodeError, Struct, convert, json

from stream_app.read.event import Action, Event
from stream_app.read.grades import SEVERITY_WORDS, VERDICTS, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable, revealed, unquoted

NAME = "fortigate"
START = r"(?:date|logver|timestamp|devname|devid|eventtime|itime|time)=.{0,400}log_?id=|log_?id="

_DETECTIONS = {"ips", "anomaly", "virus", "waf", "signature"}
_INTERIM_STATISTICS = "000020"  # of a long session, which is logged again when it ends


class Log(Struct, gc=False):
    date: str = ""
    time: str = ""
    devname: str = ""
    devid: str = ""
    eventtime: str = ""
    tz: str = ""
    logid: str = ""
    type: str = ""
    subtype: str = ""
    severity: str = ""
    srcip: str = ""
    dstip: str = ""
    dstport: str = ""
    proto: str = ""
    action: str = ""
    status: str = ""
    policyname: str = ""
    attack: str = ""
    virus: str = ""
    utmaction: str = ""
    crlevel: str = ""
    count: str = ""


_decode = json.Decoder(Log).decode


def _log(text: str) -> Log:
    """What stands in quotes, such as a URL or a user agent, cannot pose as a field."""
    if "\\" in text:
        text = text.replace("\\\\", "/").replace('\\"', "'").replace("\\", "/")
    try:
        # Rewriting the line as JSON leaves the loop over some forty fields to the decoder.
        parts = text.split('"')
        parts[::2] = "\n".join(parts[::2]).replace("=", '":"').replace(" ", '","').split("\n")
        return _decode('{"' + "".join(parts) + '"}')
    except (ValueError, DecodeError):  # the form with commas, or a space or `=` in a bare value
        pairs = [pair.partition("=") for pair in unquoted(text, " ,").replace(",", " ").split()]
        return convert({key: revealed(value) for key, _, value in pairs}, Log)


def read(text: str, origin: Origin) -> Event | None:
    log = _log(text)
    if not log.type:
        raise Unreadable("the FortiGate log has no type; is it cut short?")
    if log.type == "event" or log.logid.endswith(_INTERIM_STATISTICS):
        return None
    grade = _grade(log)
    if grade is None:
        return None
    has_local_time = log.date and log.time and (log.tz or not log.eventtime)
    return origin.event(
        grade,
        log.srcip,
        log.dstip,
        log.dstport,
        log.proto,
        log.attack or log.virus or log.policyname,
        stamp=f"{log.date}T{log.time}{log.tz}" if has_local_time else log.eventtime,
        sensor=log.devname or log.devid,
        count=log.count,
    )


def _grade(log: Log) -> int | None:
    word = log.action or log.status
    action: Action | None = "denied" if word == "clear_session" else VERDICTS[word]
    if log.type == "traffic":
        if not word:
            raise Unreadable("the FortiGate traffic log has no action; is it cut short?")
        # Every way in which a session ends, such as `close` or `timeout`, means that the policy accepted it.
        return decision("denied" if "denied" in (action, VERDICTS[log.utmaction]) else "allowed")
    if log.type in _DETECTIONS or log.subtype in _DETECTIONS:
        return detection(SEVERITY_WORDS.get(log.severity or log.crlevel, "medium"), action)
    return decision(action) if action else None
