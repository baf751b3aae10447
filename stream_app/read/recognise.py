"""Unwraps one line, layer by layer, until a format knows it."""

import re

import orjson

from stream_app.read import shippers, syslog
from stream_app.read.batch import Outcome
from stream_app.read.formats import JSON_FORMATS, TEXT_FORMATS, ecs, eve
from stream_app.read.layouts import FIELDS, NATIVE, Layout
from stream_app.read.objects import Record, nested
from stream_app.read.origin import Origin
from stream_app.read.values import Unreadable
from stream_app.settings import Settings
from stream_app.settings.inputs import LayoutSettings

LAYER_LIMIT = 8
_TEXT_START = re.compile("|".join(f"({text_format.START})" for text_format in TEXT_FORMATS))
_JSON_ARRAY = re.compile(r"\[\s*(?:\{|$)")
_ONE_A_LINE = "write one object a line, as with `jq -c"
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\ufffd]")
_VENDOR_KEYS = frozenset(key for json_format in JSON_FORMATS for key in json_format.KEYS)
NOT_SIMPLY_NATIVE = (*_VENDOR_KEYS, *shippers.LINE_KEYS)
"""Keys that call for a closer look at a record with a `time`."""
_OWN_KEYS = {*FIELDS, *eve.EveRecord.__struct_fields__}
_ONLY_NATIVE = frozenset(FIELDS) - {"time", "severity"}  # shippers use these two as well
_SEE_LAYOUTS = "for your own fields, add a [layouts.NAME] table to the settings (see docs/inputs.md)"


def foreign_fields(layout: Layout) -> list[str]:
    """The fields that tell a layout's records from EVE and native ones."""
    return [path for path in layout.named if path.partition(".")[0] not in _OWN_KEYS]


class Recogniser:
    def __init__(self, settings: Settings) -> None:
        self.native = Layout(NATIVE, LayoutSettings())
        self.layouts = [Layout(name, layout) for name, layout in settings.layouts.items()]
        self._foreign = {layout: foreign_fields(layout) for layout in self.layouts}

    def read(self, line: str, origin: Origin, layer: int = 0) -> Outcome:
        """Raises `Unreadable`."""
        if layer > LAYER_LIMIT:
            raise _too_deep()
        if line.startswith(("{", "@cee:")):
            return self._read_json(line.removeprefix("@cee:"), origin, layer)
        start = None if origin.program is None else _TEXT_START.match(line)  # a second header is unlikely
        # Netfilter's lines have a free prefix, which would also swallow a header.
        if not start or start.lastindex == len(TEXT_FORMATS):
            if (message := syslog.unwrap(line, origin)) is not None:
                return self.read(message, origin, layer + 1)
            start = start or _TEXT_START.match(line)
        if start and start.lastindex:
            text_format = TEXT_FORMATS[start.lastindex - 1]
            origin.format = text_format.NAME
            return text_format.read(line, origin)
        message = syslog.unwrap_remnant(line, origin) or syslog.past_odd_header(line, origin)
        if message and layer < LAYER_LIMIT:
            return self.read(message, origin, layer + 1)
        if origin.program is None and _JSON_ARRAY.match(line):
            raise Unreadable(f"this is a JSON array; {_ONE_A_LINE} '.[]'`", "unknown_format")
        if origin.program is None and _BINARY.search(line):
            raise Unreadable("the record is binary data, not UTF-8 text", "binary")
        return _unknown(origin, "the line is in no known format; docs/inputs.md lists them")

    def _read_json(self, text: str, origin: Origin, layer: int) -> Outcome:
        try:
            record = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            if origin.program is not None and not re.match(r'\s*\{\s*"', text):
                return _unknown(origin, "")
            origin.format = "json"
            if text == "{":
                raise Unreadable(f"this JSON spans several lines; {_ONE_A_LINE} .`") from None
            raise Unreadable(f"the JSON is broken at character {error.pos}: {error.msg}") from None
        if not isinstance(record, dict):
            raise Unreadable("the JSON is not an object")
        return self._read_record(record, origin, layer)

    def _read_record(self, record: Record, origin: Origin, layer: int) -> Outcome:
        for layout in self.layouts:
            if self._surely_fits(layout, record):
                return _as_row(layout, record, origin)
        if not _VENDOR_KEYS.isdisjoint(record):
            for json_format in JSON_FORMATS:
                if json_format.claims(record):
                    origin.format = json_format.NAME
                    return json_format.read(record, origin)
        is_native = "time" in record and not _ONLY_NATIVE.isdisjoint(record)
        if not is_native and (line := shippers.unwrap(record, origin)) is not None:
            return self._read_wrapped(line, record, origin, layer + 1)
        for layout in self.layouts:
            foreign = self._foreign[layout]
            if layout.has_time(record) and (
                not foreign or any(nested(record, path) is not None for path in foreign)
            ):
                return _as_row(layout, record, origin)
        if "time" in record:
            return _as_row(self.native, record, origin)
        if "@timestamp" in record and ("ecs" in record or "event" in record or ecs.is_categorised(record)):
            origin.format = ecs.NAME
            return None
        origin.format = "json"
        return _unknown(origin, f"the JSON has no `time` and is in no known format; {_SEE_LAYOUTS}")

    def _read_wrapped(self, line: str | Record, wrapper: Record, origin: Origin, layer: int) -> Outcome:
        if layer > LAYER_LIMIT:
            raise _too_deep()
        try:
            return (
                self.read(line, origin, layer)
                if isinstance(line, str)
                else self._read_record(line, origin, layer)
            )
        except Unreadable as problem:
            # An ECS document's `message` is a remark rather than a line.
            if problem.cause in ("unknown_format", "binary") and ecs.is_categorised(wrapper):
                origin.format = ecs.NAME
                return None
            raise

    def _surely_fits(self, layout: Layout, record: Record) -> bool:
        if not layout.has_time(record):
            return False
        present = [path for path in layout.named if nested(record, path) is not None]
        return 2 * len(present) > len(layout.named) and any(path in present for path in self._foreign[layout])


def _too_deep() -> Unreadable:
    return Unreadable(f"the line is wrapped more than {LAYER_LIMIT} times", "oversized")


def _as_row(layout: Layout, record: Record, origin: Origin) -> Outcome:
    origin.format = layout.name
    return layout.row(record, origin.sensor)


def _unknown(origin: Origin, reason: str) -> Outcome:
    """Other programs' messages share a syslog with the firewall's, and are no fault."""
    if origin.program is None:
        raise Unreadable(reason, "unknown_format")
    origin.format = "syslog"
    return None
