"""Takes off a syslog header: RFC 3164, RFC 5424, and what rsyslog and devices make of them."""

import re

from stream_app.read.origin import Origin
from stream_app.read.values import COUNTS

_PRIORITY = r"(?:\d{1,6} (?=<))?(?P<priority><\d{1,3}>)?"
_RFC_5424 = re.compile(
    _PRIORITY + r"1 (?P<stamp>-|\d{4}-\S+) (?P<host>\S+) (?P<program>\S+) (?P<process>\S+) \S+ "
    r'(?:-|(?:\[[^\s\]"=:]+(?: [^\s\]"=]+="[^"\\]*(?:\\.[^"\\]*)*")*\])+)?\s*\ufeff?'
)
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_RFC_3164 = re.compile(
    _PRIORITY + r"(?:\d{1,10}: )?[*.:]? ?"
    rf"(?:(?P<stamp>(?:[A-Z][a-z][a-z] )?[A-Z][a-z][a-z]  ?\d\d? (?:\d{{4}} )?{_TIME}(?: 20\d\d(?=[ :]))?"
    r"(?: (?:UTC|GMT|[A-Z]{1,3}[SDE]T)(?=:)| UTC(?= )| [+-]\d\d:?\d\d(?= ))?"
    rf"|\d{{4}}-\d\d-\d\d[T ]{_TIME}(?:Z| ?[+-]\d\d:?\d\d)?):? +"
    r"(?:[a-z]+\d?\.(?:emerg|alert|crit|err|warn|warning|notice|info|debug) )?"
    r"(?:(?!\d )(?P<host>[\w.:<>-]{0,254}[\w>]) +)?(?:: ?)?)?"
    r"(?:(?P<program>[\w./()<>-]{1,64})(?:\[[\w-]{1,32}\])?(?:: *| +(?=%[A-Z]|CEF:|LEEF:)))?"
)
_REPEATED = re.compile(r"message repeated (\d+) times: \[ ?")


def unwrap(text: str, origin: Origin) -> str | None:
    """The message behind a header, or None if the text has no header."""
    if header := _RFC_5424.match(text):
        program, message = header["program"], text[header.end() :]
        # A relay takes the first word of a message that has no tag for the program's name.
        if program[0] == "%" or "=" in program:
            message = f"{program} {message}"
        elif not header["process"].isdecimal():
            program = f"{program} {header['process']}".strip("- ")
    elif (header := _RFC_3164.match(text)) and header.lastgroup:
        program, message = header["program"], text[header.end() :]
    else:
        return None
    stamp, host = header.group("stamp", "host")
    if stamp and stamp != "-":
        origin.stamp = stamp
    if host and host != "-":
        origin.sensor = host
    if stamp or header["priority"] or origin.program is not None:
        origin.program = program or origin.program or ""
    return without_repeats(message.replace("#011", "\t"), origin)


def without_repeats(message: str, origin: Origin) -> str:
    if repeated := _REPEATED.match(message):
        origin.repeats = COUNTS[repeated[1]]
        return message[repeated.end() :].removesuffix("]").rstrip()
    return message
