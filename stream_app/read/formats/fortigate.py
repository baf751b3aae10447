"""FortiGate's `key=value` logs."""

from stream_app.read.event import Action, Event, Severity
from stream_app.read.grades import SEVERITY_WORDS, VERDICTS, decision, detection
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable, revealed, unquoted

NAME = "fortigate"
START = r'(?:\w{1,20}= ?(?:"[^"]{0,80}"|[^ ,"]{0,80})[ ,]){0,10}?log_?id="?\d'

_DETECTIONS = {"ips", "anomaly", "virus", "waf", "signature"}
_INTERIM_STATISTICS = "000020"  # of a long session, which is logged again when it ends


def _fields(text: str) -> dict[str, str]:
    """What stands in quotes, such as a URL or a user agent, cannot pose as a field."""
    if "\\" in text:
        text = text.replace("\\\\", "/").replace('\\"', "'")
    text = unquoted(text, " ,=").replace(",", " ")  # there is also a form with commas
    words = text.replace("=", " ").split(" ")
    if len(words) == 2 * text.count("="):
        return dict(zip(words[::2], words[1::2], strict=True))
    return {key: value for key, _, value in [pair.partition("=") for pair in text.split(" ")]}


def read(text: str, origin: Origin) -> Event | None:
    fields = _fields(text)
    get = fields.get
    log_type, word = get("type"), get("action") or get("status")
    if log_type is None:
        raise Unreadable("the FortiGate log has no type; is it cut short?")
    if log_type == "event" or get("logid", "").endswith(_INTERIM_STATISTICS):
        return None
    action: Action | None = "denied" if word == "clear_session" else VERDICTS[word]
    if log_type == "traffic":
        if not word:
            raise Unreadable("the FortiGate traffic log has no action; is it cut short?")
        # Every way in which a session ends, such as `close` or `timeout`, means that the policy accepted it.
        grade = decision("denied" if "denied" in (action, VERDICTS[get("utmaction")]) else "allowed")
    elif log_type in _DETECTIONS or get("subtype") in _DETECTIONS:
        grade = detection(_severity(get("severity") or get("crlevel")), action)
    elif action:
        grade = decision(action)
    else:
        return None
    signature, sensor = get("attack") or get("virus") or get("policyname"), get("devname") or get("devid")
    return origin.event(
        grade,
        get("srcip") or get("src"),
        get("dstip") or get("dst"),
        get("dstport") or get("dst_port"),
        get("proto"),
        signature and revealed(signature),
        stamp=_stamp(fields),
        sensor=sensor and revealed(sensor),
        count=get("count"),
    )


def _severity(word: str | None) -> Severity:
    return SEVERITY_WORDS.get(word or "", "medium")


def _stamp(fields: dict[str, str]) -> str | None:
    if "date" in fields and "time" in fields and ("tz" in fields or "eventtime" not in fields):
        return f"{fields['date']}T{fields['time']}{fields.get('tz', '')}"
    return fields.get("eventtime")
