"""Takes off a syslog header: RFC 3164, RFC 5424, and what rsyslog and devices make of them."""

import re

from stream_app.read.origin import Origin
from stream_app.read.stamps import TIME_OF_DAY
from stream_app.read.values import COUNTS

_PRIORITY = r"(?:(?:\d{1,6} )?<\d{1,3}>)"
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_STAMP = (
    rf"[A-Z][a-z][a-z] (?:[A-Z][a-z][a-z] )? ?\d\d? (?:\d{{4}} )?{_TIME}"
    r"(?: 20\d\d(?=[ :]))?"
    r"(?: (?:[A-Z]{1,3}[SDEM]T(?=:)|(?:UTC|GMT|[ECMP][SD]T|[CEW]ES?T)(?=[ :])|[+-]\d\d:?\d\d(?= )))?"
    rf"|\d{{4}}-\d\d-\d\d[T ]{_TIME}(?:Z| ?[+-]\d\d:?\d\d)?"
)
_FACILITY = r"[a-z]+\d?\.(?:emerg|alert|crit|err|warn|warning|notice|info|debug) "
_HOST = r"(?!\d )[\w.:<>-]{0,254}[\w>]"
_TAG = r"(?!\d\d/)([\w./()<>-]{1,64})(?:\[[\w-]{1,32}\])?(?:: *| +(?=%[A-Z]|CEF:|LEEF:))"
_RFC_3164 = re.compile(
    rf"{_PRIORITY}?(?:\d{{1,10}}: )?[*.:]? ?({_STAMP}):? +(?:{_FACILITY})?(?:({_HOST}) +)?(?:: ?)?(?:{_TAG})?",
    re.ASCII,
)
_RFC_5424 = re.compile(
    rf"{_PRIORITY}?1 (?:-|(\d{{4}}-[^ ]+)) (?:-|([^ ]+)) ([^ ]+) ([^ ]+) [^ ]+ "
    r'(?:-|(?:\[[^ \]"=:]+(?: [^ \]"=]+="[^"\\]*(?:\\.[^"\\]*)*")*\])+)? *\ufeff?'
)
_REMNANT = re.compile(rf"({_PRIORITY})?:? ?(?:{_TAG})?", re.ASCII)
_ODD_HEADER = re.compile(r".{1,100}?(?=%(?:ASA|FTD)-|CEF: ?\d\||LEEF: ?\d|\[\d+:\d+:\d+\] )")
_REPEATED = re.compile(r"message repeated (\d+) times: \[ ?")


def unwrap(text: str, origin: Origin) -> str | None:
    """The message behind a header, or None if the text has no header."""
    if header := _RFC_3164.match(text):
        stamp, host, program = header.groups()
        message = text[header.end() :]
    elif header := _RFC_5424.match(text):
        stamp, host, program, process = header.groups()
        message = text[header.end() :]
        # A relay takes the first word of a message that has no tag for the program's name.
        if program[0] == "%" or "=" in program:
            message = f"{program} {message}"
        elif not process.isdecimal():
            program = f"{program} {process}".strip("- ")
    else:
        return None
    origin.stamp = stamp or origin.stamp
    origin.sensor = host or origin.sensor
    origin.program = program or origin.program or ""
    return without_repeats(message.replace("#011", "\t"), origin)


def unwrap_remnant(text: str, origin: Origin) -> str | None:
    """The message behind a priority or a tag alone."""
    header = _REMNANT.match(text)
    if not (header and header.lastindex):
        return None
    if header[1] or origin.program is not None:
        origin.program = header[2] or origin.program or ""
    return without_repeats(text[header.end() :], origin)


def past_odd_header(text: str, origin: Origin) -> str | None:
    """A message that names its own format, behind words that fit no standard header.

    Not behind a program's tag, where an outsider's text could pose as one, nor behind a time that would be lost.
    """
    found = None if origin.program else _ODD_HEADER.match(text)
    if not found or (not origin.stamp and TIME_OF_DAY.search(found[0])):
        return None
    return text[found.end() :]


def without_repeats(message: str, origin: Origin) -> str:
    if message.startswith("message") and (repeated := _REPEATED.match(message)):
        origin.repeats = COUNTS[repeated[1]]
        return message[repeated.end() :].removesuffix("]").rstrip()
    return message
