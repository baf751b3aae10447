"""The ways to write an alert. Each gives one line of UTF-8, whatever text the alert holds."""

from collections.abc import Callable
from typing import Any

import msgspec

from stream_app.forward.formats.cef import cef
from stream_app.forward.formats.ecs import ecs
from stream_app.forward.formats.ocsf import ocsf
from stream_app.records import AlertRecord

Document = dict[str, Any]

FORMATS: dict[str, Callable[[AlertRecord], Document | str]] = {
    "cef": cef,
    "ecs": ecs,
    "json": msgspec.to_builtins,
    "ocsf": ocsf,
}


def render(alert: AlertRecord, format_name: str) -> bytes:
    written = FORMATS[format_name](alert)
    if isinstance(written, str):
        return written.encode()
    line = msgspec.json.encode(written)
    # JSON allows these three line breaks unescaped, and some line readers split at them.
    for character in "\x85\u2028\u2029":
        line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line
