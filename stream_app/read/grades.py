"""The severities and verdicts that several formats share."""

import re
from typing import get_args

from stream_app.read.event import GRADE_INDEX, SEVERITIES, Action, Grade, Severity
from stream_app.read.values import Memo

SEVERITY_WORDS: dict[str, Severity] = {
    **{severity: severity for severity in SEVERITIES},
    "informational": "info",
    "information": "info",
    "moderate": "medium",
    "very-high": "critical",
    "very high": "critical",
}

_BY_PRIORITY: dict[str, Severity] = {"0": "low", "1": "high", "2": "medium", "3": "low"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NEGATIONS = {"not", "would", "w", "cant", "no"}
_DENYING = re.compile(
    r"den(y|ied)|drop(ped)?|block(ed)?|reject(ed)?|reset|discard(ed)?|refused?|prevent(ed)?|quarantined?|sinkhole"
)
_ALLOWING = re.compile(r"allow(ed)?|acc|accept(ed)?|permit(ted)?|pass(ed|through)?|trust|fastpath|exempt")


def _verdict(text: str | None) -> Action | None:
    words = [word.lower() for word in _WORD.findall(text or "")]
    for pattern, plain, negated in ((_DENYING, "denied", "allowed"), (_ALLOWING, "allowed", "denied")):
        for before, word in zip(["", *words], words, strict=False):
            if pattern.fullmatch(word):
                return negated if before in _NEGATIONS else plain  # type: ignore[return-value]
    return None


VERDICTS = Memo(_verdict)
"""What a vendor's or an administrator's words say became of the traffic, if they say."""

_DETECTIONS = {a: {s: GRADE_INDEX[Grade("ids", a, s)] for s in SEVERITIES} for a in get_args(Action)}
_DECISIONS = {action: GRADE_INDEX[Grade("firewall", action, "low")] for action in get_args(Action)}


def detection(severity: Severity, action: Action | None = None) -> int:
    """The grade of a detection, which got through unless the log says otherwise."""
    return _DETECTIONS[action or "allowed"][severity]


def decision(action: Action | None) -> int:
    """The grade of a firewall's decision, which was a denial unless the log says otherwise."""
    return _DECISIONS[action or "denied"]


def by_priority(priority: str | int | None) -> Severity:
    """Snort's scale, on which 1 is the worst and 0 means unset."""
    number = str(priority)
    return _BY_PRIORITY.get(number) or ("info" if number.isdecimal() else "low")


def by_word(word: str | None) -> Severity:
    return SEVERITY_WORDS.get((word or "").lower(), "low")
